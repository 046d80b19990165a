from pydantic import BaseModel, Field


class HttpSettings(BaseModel):
    http_host: str = Field(default="127.0.0.1", description="The address of the console, the API and the metrics.")
    http_port: int = Field(default=8750, ge=0, le=65535, description="Their port. With 0, any free one is taken.")
    http_public_url: str | None = Field(
        default=None,
        pattern=r"^https?://[^\s#?@]+$",
        description="Where browsers reach the console, if that is through a proxy. Sign-in links start with it.",
    )
    metrics_port: int | None = Field(
        default=None,
        ge=0,
        le=65535,
        description="A second port that serves only `/metrics`, `/healthz` and `/readyz`. By default there is none.",
    )
    metrics_host: str = Field(default="127.0.0.1", description="The address of `metrics_port`.")
