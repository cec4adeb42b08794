"""The `brushwork` command. Each handler imports what it needs, so that `--help` is instant."""
