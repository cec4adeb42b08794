"""`brushwork evaluate`: how well Brushwork paints and searches."""
