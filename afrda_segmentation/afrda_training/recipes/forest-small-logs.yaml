# Goes on from a run of that recipe, with more pasted things.
format_version: 2
extends: forest-small
start_from: runs/forest-small
teacher_run: runs/forest-small
steps: 1500
lr: 2e-4
warmup_steps: 30
pasting: {share: 0.5}
