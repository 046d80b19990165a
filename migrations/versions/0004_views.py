"""The views that SQL readers use."""

from migrations.views import create_views

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    create_views()
