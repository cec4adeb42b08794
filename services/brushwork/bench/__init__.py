"""`brushwork bench`. Every ratio comes from one run, with the contenders taking turns."""
