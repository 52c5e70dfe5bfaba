"""What a command line runs, and what that does. `reading` is the one way in.

The parsers are our own, since hooks need them and can import no library.

1. `scanner` and `parser`, or `powershell`, make a tree of the text.
2. `walk` follows its lists, pipes, conditions, loops and subshells.
3. `simple_commands`, `expansion` and `launchers` make a `Step` of each command.
4. `builtins`, `checkouts`, `outputs`, `scripts` and `files` tell what a step changes, prints, reads and writes.

The walk carries a `State` along the way on which a command works, and along the one on which it fails. Where two ways
meet, only what holds on both stays known. Where bash and zsh differ, the word is unknown.

The reading asks its `Surroundings` about the disk. Before a call, `store.disk.surroundings` answers. For a recorded
call only the branch is known, and the learner asks nothing, so that a lesson keeps `$HOME` as it was typed.
"""
