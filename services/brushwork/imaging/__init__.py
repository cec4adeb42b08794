"""Pictures in and out: codecs, colour and size. Needs no torch."""
