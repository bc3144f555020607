"""The lessons, each NAME.py or NAME/. Names that start with _ are not lessons."""
