# Your own models. Each is declared as its changes from another; `plyfit models` lists them all.
# To fit one, name it under `models` in config.yaml. docs/models.md describes every key.

# Do people tell the two kinds of two-in-a-row apart?
tied_twos:
  description: One weight for both kinds of two
  tie:
    two: [two_connected, two_unconnected]

# Do they value a three with both ends free beyond the two threats that it holds?
open_three:
  description: A further weight for three in a row with both ends free
  features:
    open_three:
      templates: ["01110"]

# Do they stop searching sooner after a loss? Any column of your moves can be a predictor too.
after_a_loss:
  description: The chance of stopping depends on whether the last game was lost
  formulas: [stopping_prob ~ after_loss]

# Do their response times follow their search? People also take longer as a game goes on, and answer
# a threat at once. Times do not improve planning depth or foresight, so take those from main.
timed:
  description: The main model, fitted to response times too
  response_times: true
  formulas: [thinking_time ~ log(move_number) + threat]

# The main model on another board.
connect_four:
  description: The main model on Connect Four
  board: 7x6-gravity

# Do they stop thinking once their best move is safe enough? The rule is in safe_enough.py.
safe_enough:
  description: Also stops once the best move leads the next best by safe_lead
  rules: safe_enough.py
  parameters:
    safe_lead: {start: 4, bounds: [0.1, 30], plausible: [1.5, 10]}
