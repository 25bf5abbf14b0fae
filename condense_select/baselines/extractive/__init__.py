"""The extractive systems (section 3.1 of the survey): sentence encoders, and selectors."""
