# The main findings of van Opheusden et al., Nature 618 (2023), from plyfit's own fits:
#     snakemake --cores all --configfile config/paper_effects.yaml
# The moves are downloaded, unless a copy is in data/raw/. docs/paper.md has the results.

# For the paper's own bounds, and a prior like its fits:
# fit:
#   prior: narrow
#   bounds: { pruning_threshold: [0.1, 10], lapse_rate: [0.01, 1], passive_scale: [0.25, 4] }

seed: 1
models: [main]
cross_validate: false

data:
  sources:
    - published: learning
    - published: time pressure

statistics:
  positions: paper
  depth_every: 5
  comparisons: # a condition is a session, or a time limit in seconds
    - formula: planning_depth + feature_drop + heuristic_quality + foresight + best_move_rate ~ numeric(condition)
      experiment: learning
    - formula: planning_depth + feature_drop + heuristic_quality + foresight + best_move_rate ~ numeric(condition)
      experiment: time pressure

report:
  labels: { learning.condition: session (sessions), time pressure.condition: time limit (s) }
