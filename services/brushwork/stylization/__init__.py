"""The stylization service: a photo and a style in, a painting out."""
