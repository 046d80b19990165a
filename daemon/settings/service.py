from typing import Literal

from pydantic import BaseModel, Field


class ServiceSettings(BaseModel):
    batch_size: int = Field(
        default=2000, ge=1, description="The most messages in one transaction. A batch never waits to fill."
    )
    stall_timeout: float = Field(
        default=120, gt=0, description="Seconds with no turn of the loop after which `/healthz` fails."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(default="info", description="The least to log.")
    log_format: Literal["auto", "json", "text"] = Field(
        default="auto", description="`auto` is text on a terminal, and JSON anywhere else."
    )
