# Your study. config/README.md lists every key; a key that you leave out has its default.

seed: 1
board: 9x4 # four-in-a-row; Connect Four is 7x6-gravity

data:
  # Files, folders or patterns, in any format that plyfit reads.
  sources: [data/raw]
  # A row for each person to fit, with any columns of your own. With no rows, everyone is fitted.
  participants: config/participants.tsv

# The task that `plyfit experiment serve` and `plyfit experiment build` put in a browser.
experiment:
  # consent: config/consent.md # until you name a consent form, every run is a pilot
  games: 35

# `plyfit models` lists them. Declare your own in config/models.yaml.
models: [main, focus_and_habit, no_tree]

fit:
  preset: fast # or bads, or thorough
  folds: 5

posterior: # intervals for each person, and the study as one model. `posterior: false` leaves them out
  level: 0.95

solver:
  blunders: true # how often each person gives away a win or a draw
  give_up_after: 10 # unsolved moves in a row: the openings before them would take most of the time

statistics:
  # Groups, conditions and covariates: measures or parameters ~ columns of the sheet. For example:
  #   comparisons: ["planning_depth + feature_drop ~ group * condition + age"]
  comparisons: []
  # mediations: [age -> planning_depth -> elo]
  # norms: [{ group: { diagnosis: none }, adjust_for: [age] }] # a percentile for everyone else
  samples: 200 # simulations of each move, where no learnt likelihood predicts it
  depth_every: 5 # depth is measured on every fifth reference position

report:
  labels: {} # names and units for figures and sentences, such as { age: age (years) }

# While data/raw/ is empty, these keys take the place of those above, and the workflow runs on 24
# simulated people. As soon as you put a file there, this section and their rows in the sheet are
# ignored.
demo:
  models: [main, no_tree]
  data:
    sources: [{ path: data/demo/simulated_moves.csv, time_unit: s }]
  solver:
    max_nodes: 20000
  statistics:
    positions: simulated # the paper's would need a download
    comparisons:
      - planning_depth + feature_drop + elo ~ group
