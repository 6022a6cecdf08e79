# The small model's fourth stage: more of Gazebo's shadows, tufts and birches, on photographed ground.
extends: forest-small-rare
format_version: 2
start_from: runs/forest-small-mean
sources:
  - {root: data/ycor, weight: 7.5}
  - {root: data/views/train, weight: 2.5, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/landscapes/train, weight: 4, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/outdoor-people/train, weight: 2, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/gazebo, format: rendered, weight: 2}
  - {root: data/gazebo-photos, format: rendered, weight: 6}
  - {root: data/gazebo-bark, format: rendered, weight: 3}
steps: 4500
lr: 3e-4
seed: 3
