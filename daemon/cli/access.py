"""`tokens` and `audit`."""

from datetime import timedelta
from typing import Annotated, Literal

import typer

from daemon.cli import common
from daemon.cli.output import say, show, show_json, show_table, when

app = typer.Typer()
tokens_app = typer.Typer(name="tokens", help="Say who may use the API and the console.", no_args_is_help=True)
app.add_typer(tokens_app)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Whose token it is, as the audit log will show.")]
RoleOption = Annotated[
    Literal["reader", "editor", "operator"],
    typer.Option(help="A reader looks and classifies, an editor also labels, and an operator also changes models."),
]


@tokens_app.command()
def create(
    name: Name,
    role: RoleOption = "reader",
    days: Annotated[int | None, typer.Option(min=1, max=36500, help="Let it expire. By default it does not.")] = None,
    as_json: common.AsJson = False,
) -> None:
    """Make a token, and print it this once."""
    from daemon.http.links import sign_in_link
    from daemon.store import tokens

    with common.opened() as (settings, database), database.write() as connection:
        secret = tokens.create(connection, name, role, common.actor(), timedelta(days=days) if days else None)
    link = sign_in_link(settings, secret)
    if as_json:
        show_json({"name": name, "role": role, "token": secret, "link": link})
    else:
        show(secret)
        say(f"It cannot be shown again. To sign in to the console with it: {link}")


@tokens_app.command("list")
def list_(as_json: common.AsJson = False) -> None:
    """List the tokens in force."""
    from daemon.store import tokens

    with common.opened() as (_, database), database.read() as connection:
        found = tokens.in_force(connection)
    if as_json:
        show_json(found)
    else:
        rows = [(token.name, token.role, when(token.created_at), when(token.expires_at)) for token in found]
        show_table(("Name", "Role", "Created", "Expires"), rows)


@tokens_app.command()
def revoke(name: Name) -> None:
    """End a token at once, on every replica."""
    from daemon.store import tokens

    with common.opened() as (_, database), database.write() as connection:
        tokens.revoke(connection, name, common.actor())
    show(f"Token {name} is revoked.")


@app.command("audit")
def audit_(
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="How many actions to show.")] = 50,
    as_json: common.AsJson = False,
) -> None:
    """Show who did what, newest first."""
    from daemon.store import audit

    with common.opened() as (_, database), database.read() as connection:
        entries = audit.latest(connection, limit)
    if as_json:
        show_json(entries)
        return
    rows = [
        (
            when(each.created_at),
            each.actor,
            each.action,
            " ".join(f"{key}={value}" for key, value in each.detail.items()),
        )
        for each in entries
    ]
    show_table(("Time", "Actor", "Action", "Detail"), rows)
