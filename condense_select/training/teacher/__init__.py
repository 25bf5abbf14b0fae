"""A teacher for the salience encoder: a draft of it, corrected with what a large summarizer makes of the document."""
