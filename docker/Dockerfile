# From the repository's root: docker build --file docker/Dockerfile --tag sectorwire .
FROM python:3.12-slim AS build

COPY . /source
RUN python -m venv /opt/sectorwire \
    && /opt/sectorwire/bin/pip install --no-cache-dir /source \
    && /opt/sectorwire/bin/python -m spacy download en_core_web_sm --no-cache-dir
RUN /source/docker/warm-kernels /opt/sectorwire


FROM python:3.12-slim

RUN useradd --system --uid 10001 --home-dir /var/lib/sectorwire --create-home sectorwire
COPY --from=build /opt/sectorwire /opt/sectorwire
COPY docker/entrypoint /opt/sectorwire/entrypoint

# numba reads its cache only from a folder that it can write, so the entrypoint copies the kernels to /tmp.
ENV PATH=/opt/sectorwire/bin:$PATH \
    NUMBA_CACHE_DIR=/tmp/kernels \
    MPLCONFIGDIR=/tmp/matplotlib \
    SECTORWIRE_HTTP_HOST=0.0.0.0
USER 10001
WORKDIR /var/lib/sectorwire
VOLUME /var/lib/sectorwire
EXPOSE 8750
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:' + os.environ.get('SECTORWIRE_HTTP_PORT', '8750') + '/healthz', timeout=5)"]
ENTRYPOINT ["/opt/sectorwire/entrypoint"]
CMD ["run"]
