"""The retrieval service: galleries, their encoders and search."""
