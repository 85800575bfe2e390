"""The one model of the study, and what is read from its draws."""
