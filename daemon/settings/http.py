from pydantic import BaseModel, Field


class HttpSettings(BaseModel):
    http_host: str = Field(default="127.0.0.1", description="The address of the metrics and health endpoints.")
    http_port: int = Field(default=8750, ge=0, le=65535, description="Their port. With 0, any free one is taken.")
