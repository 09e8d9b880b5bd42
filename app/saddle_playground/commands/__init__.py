"""The subcommands of `saddle-playground`."""
