"""Run the command as ``python -m skmvca``."""

from .cli import main

if __name__ == "__main__":
    main(prog_name="skmvca")
