"""The names of the papers and their methods. The command line reads these, so nothing heavy is imported here."""

BALANCED, OVERSAMPLING = PAPERS = ("balanced", "oversampling")
DEFAULT = "default"
STATISTICAL = ("SVM+IG", "SVM+BNS", "NB+IG", "NB+BNS")
OVERSAMPLERS = ("None", "RO", "SMOTE", "BSMOTE", "DECOM", "LDO", "DRO", "DRO-served")
METHODS = {BALANCED: (*STATISTICAL, DEFAULT), OVERSAMPLING: (*OVERSAMPLERS, DEFAULT)}
