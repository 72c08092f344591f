"""One module or package a format. Each has `read(source) -> Contents`, and `registry` picks one."""
