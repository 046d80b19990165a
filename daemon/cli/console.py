"""`console` and `serve`."""

import sys
from datetime import timedelta
from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.access import RoleOption
from daemon.cli.output import say, show

app = typer.Typer()

HttpPort = Annotated[int | None, typer.Option(help="The port of the console, API and metrics.")]
LINK_HOURS = 12


@app.command()
def console(role: RoleOption = "operator", http_port: HttpPort = None) -> None:
    """Print a link that signs in to the console.

    The link holds a new token, good for 12 hours. If no daemon runs here, this serves the console until Ctrl-C.
    """
    import re
    import secrets

    from daemon.http.links import is_taken, sign_in_link
    from daemon.store import summary, tokens

    with common.opened(http_port=http_port, log_level="warning") as (settings, database):

        def print_link(address: str | None = None) -> None:
            user = re.sub(r"\W", "_", common.actor().removeprefix("cli:"))[:40]
            with database.write() as connection:
                name = f"{user}-console-{secrets.token_hex(3)}"
                secret = tokens.create(connection, name, role, common.actor(), timedelta(hours=LINK_HOURS))
            show(sign_in_link(settings, secret, address))
            sys.stdout.flush()
            say(f"The link signs in as {role} for {LINK_HOURS} hours.")
            say("No daemon runs here, so this serves it until Ctrl-C." if address else "The running daemon serves it.")

        with database.read() as connection:
            running, taken = summary.daemon_running(connection), is_taken(settings)
        if running and (taken or settings.http_public_url):
            print_link()
            return
        # A token must not be led to whatever else has the port.
        settings = settings.model_copy(update={"metrics_port": None, "http_port": 0 if taken else settings.http_port})
        from daemon.http import standalone
        from daemon.logs import configure_logs

        configure_logs(settings)
        standalone.serve(settings, database, print_link)


@app.command()
def serve(http_port: HttpPort = None) -> None:
    """Serve the API and the console, and read no stream."""
    from daemon.http import standalone
    from daemon.logs import configure_logs

    with common.opened(http_port=http_port) as (settings, database):
        configure_logs(settings)
        standalone.serve(settings, database, lambda address: standalone.log.info("Listening", address=address))
