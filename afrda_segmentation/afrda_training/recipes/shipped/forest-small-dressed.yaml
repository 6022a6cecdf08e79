# The small model's second stage: more kinds of ground, and litter on them.
extends: forest-small-distilled
format_version: 2
start_from: runs/forest-small-distilled
sources:
  - {root: data/ycor, weight: 8.5}
  - {root: data/views/train, weight: 2.5, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/landscapes/train, weight: 4, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/outdoor-people/train, weight: 2, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/gazebo, format: rendered, weight: 1.75}
  - {root: data/gazebo-photos, format: rendered, weight: 2}
  - {root: data/gazebo-bark, format: rendered, weight: 1.25}
pasting: {littered_share: 0.35}
steps: 2600
lr: 3.5e-4
warmup_steps: 50
seed: 1
