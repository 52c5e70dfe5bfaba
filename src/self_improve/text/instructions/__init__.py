"""What the lines of an instruction file, such as AGENTS.md, name and demand."""
