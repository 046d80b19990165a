from pydantic import BaseModel, Field


class ModelSettings(BaseModel):
    every_article_has_sector: bool = Field(
        default=False, description="The feed has no off-topic news. Takes effect at the next retrain."
    )
    recall_bias: float = Field(
        default=0,
        ge=-10,
        le=10,
        description="Trades precision for recall with no retraining: every sector's threshold falls by this many "
        "log-odds. Try 1 for more labels, or -1 for surer ones.",
    )
    ner_pipeline: str | None = Field(
        default=None,
        description="The spaCy package or folder that judges company names, or `builtin`. By default, that of the "
        "serving model; for a first model, `en_core_web_sm` where it is installed.",
    )
    ner_on_every_article: bool = Field(
        default=False,
        description="Run the spaCy pipeline on each live article, to find companies that the model has never seen. "
        "Far slower, and sectors do not change.",
    )
    training_seed: int = Field(default=0, ge=0, lt=2**32, description="Seeds all random choices of training.")
    training_threads: int | None = Field(default=None, ge=1, description="By default, one for each core.")
