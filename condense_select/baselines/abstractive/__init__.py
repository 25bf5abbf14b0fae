"""The abstractive systems (section 3.2 of the survey): encoders, attentions and decoders."""
