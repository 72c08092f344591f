from unabridged.cli import program

program()
