/* Models of planning: a value function made of features, and searches that use it to choose moves.
 *
 * Sample n of a position depends only on the model, the seed, the position and n. Sums are in
 * fixed point, so every kernel on every processor gives the same result. */
#pragma once

#include "../api.h"

/* A player has a feature when they hold all its pieces and at least `min_empty` of its spaces
 * are empty. */
typedef struct {
    uint64_t pieces, spaces;
    int32_t min_empty;
    int32_t group; /* index into pf_model.groups */
} pf_feature;

/* Features arranged for searching. Immutable, so any number of threads may share one. */
typedef struct pf_layout pf_layout;

/* NULL if memory runs out. Precondition: each feature has a square, and none is both kinds. */
pf_layout *pf_layout_new(pf_board board, const pf_feature *features, int count);
void pf_layout_free(pf_layout *layout);

typedef struct {
    double active, passive; /* a feature's weight when its owner is, and is not, to move */
    double drop;            /* the chance that a search overlooks it */
} pf_group;

typedef enum { PF_BEST_FIRST, PF_FIXED_DEPTH, PF_MCTS, PF_MCTS_BALANCED } pf_planner;

#define PF_MAX_ITERATIONS 2000000
#define PF_TIME_BINS 4

/* What a lab's own rule sees of a node of a best-first search: VIEW in plyfit.engine.rules.
 * Values are in fixed point, for the node's mover. */
typedef struct {
    uint64_t own, other;      /* the mover's stones, and the opponent's */
    uint64_t moves, expanded; /* the moves that the rule is asked about, and those with a node */
    uint64_t key;
    int64_t ply, previous; /* the move that led here, unless `ply` is 0 */
    int64_t visits;
    int64_t move, best, second; /* the best move, its value and that of the next best */
    int64_t iterations, stood, depth;
    int64_t failed; /* set by a rule that fails: 1 + the square that it was asked about */
} pf_view;

typedef enum {
    PF_RULE_BONUS,    /* writes to `answers`, by square, what to add to each gain: below 2^23 */
    PF_RULE_KEEP,     /* returns the moves to keep */
    PF_RULE_PRIORITY, /* returns the move to follow */
    PF_RULE_STOP,     /* returns whether to stop */
    PF_RULE_KINDS
} pf_rule_kind;

/* `ranks` are described in moves.h. `visits` are by square, for expanded moves. */
typedef uint64_t (*pf_own_rule)(pf_view *view, const double *values, const int32_t *ranks,
                                const int32_t *visits, int32_t *answers);

/* What a rule was given when it failed. */
typedef struct {
    int is_set;
    pf_rule_kind kind;
    pf_view view;
    const double *values;
    int32_t ranks[PF_MAX_SQUARES], visits[PF_MAX_SQUARES];
} pf_rule_failure;

typedef struct {
    const pf_layout *layout;
    const pf_group *groups;
    int group_count;
    const double *center;                  /* the worth of a stone on each square */
    const double *opening_bonus;           /* added to each square's gain on the empty board */
    const double *root_bonus;              /* NULL, or likewise in the searched position */
    double searcher_scale, opponent_scale; /* of each side's features, in gains only */

    double unit;          /* 1 in fixed point */
    const int16_t *noise; /* a move's noise is the difference of two of these, in fixed point */
    int noise_size;       /* a power of two; PF_MAX_SQUARES more entries follow */

    pf_planner planner;
    double lapse_rate;
    const double *habits; /* NULL, or each square's chance of being played with no search */
    double stopping_prob; /* the budget is geometric ... */
    int iterations;       /* ... unless this is above 0 */
    int early_stop;       /* if above 0, stop once the best move has stood for this long */
    double pruning_threshold;
    double branching; /* if above 0, keep this many children */
    double tile_drop;
    /* If above 0, the odds of overlooking a feature are divided by `focus` if one of its pieces is
     * on a square of the last moves, and otherwise multiplied by it. A square may be -1. */
    double focus;
    int last_move, own_last_move;
    double depth;       /* PF_FIXED_DEPTH */
    double exploration; /* the MCTS planners */
    double win_value;   /* if above 0, a win is seen only if its value reaches this. Not in MCTS */
    pf_kernel kernel;

    /* If not NULL, a sample's "move" is its square * PF_TIME_BINS + the bin of its time, and these
     * are the logarithms of the times between the bins. If they are infinite, the bin is 0. A time
     * is (base_time + iteration_time * iterations) * exp(time_scale * a logistic draw). */
    const double *time_edges;
    double base_time, iteration_time, time_scale;

    pf_own_rule rules[PF_RULE_KINDS]; /* each may be NULL. PF_BEST_FIRST only */
    const double *rule_values;
    pf_rule_failure *rule_failure; /* given if there is a rule: filled with PF_RULE_FAILED */
} pf_model;

/* Precondition: every position is legal and unfinished. */
typedef struct {
    int64_t count;
    const uint64_t *black, *white;
    const uint64_t *occurrence; /* tells repeats of one position apart */
    uint64_t seed;
    /* NULL, or a model for each position. They differ from the call's model in numbers only, and in
     * groups, scales, center and opening_bonus only if `weights_vary`. */
    const pf_model *models;
    int weights_vary;
} pf_batch;

/* Sums over a position's samples. A lapse or a habit counts as a tree of nothing. */
typedef struct {
    double depth, depth_squared, iterations, branching;
} pf_tree_sums;

/* Adds to `counts` (positions x moves) and `sums`. */
pf_status pf_simulate(const pf_model *model, pf_batch batch, int64_t samples, int64_t *counts,
                      pf_tree_sums *sums, const int *stop);

/* Adds to `hits` the samples that play `moves`, never lapsing, and to `work` the nodes expanded. */
pf_status pf_count_hits(const pf_model *model, pf_batch batch, const int64_t *moves,
                        const int64_t *samples, int64_t *hits, int64_t *work, const int *stop);

/* How far inverse binomial sampling has got with one move: IBS_STATE in plyfit.models.policy. */
typedef struct {
    double nll, variance;
    int64_t repeats_left, misses, draws, capped, work;
} pf_ibs_state;

/* Draws until each move has no repeats left or has had `until_draws`. A repeat ends at a hit, or
 * after `cap` misses. */
pf_status pf_advance_ibs(const pf_model *model, pf_batch batch, const int64_t *moves,
                         pf_ibs_state *states, const int64_t *until_draws, int64_t cap,
                         const int *stop);

/* One iteration of a best-first search. Values are in fixed point, for the player who makes the
 * move, with PF_TRACE_WIN for a won game. */
#define PF_TRACE_WIN 1000000000
typedef struct {
    int length;                        /* moves from the root to the node that was expanded */
    uint8_t path[PF_MAX_SQUARES];      /* those moves */
    int32_t backed_up[PF_MAX_SQUARES]; /* their values after this iteration */
    uint8_t settled[PF_MAX_SQUARES];   /* whether their outcomes are now certain */
    uint64_t kept;                     /* the node's moves that survived pruning */
    uint64_t finishing;                /* those of them that end the game */
    int32_t values[PF_MAX_SQUARES];    /* of the kept moves, by square */
    int variation_length;
    uint8_t variation[PF_MAX_SQUARES]; /* the path that the next iteration would follow */
    int best_move;
} pf_step;

typedef struct {
    int move, lapsed, iterations, depth;
    int32_t root_value;
    uint8_t *dropped; /* given: receives a flag for each feature */
    pf_step *steps;   /* given: receives the first `step_limit` iterations of a best-first search */
    int step_limit;
} pf_trace;

/* Records sample number `sample` of the batch's first position. */
pf_status pf_trace_search(const pf_model *model, pf_batch batch, int64_t sample, pf_trace *trace,
                          const int *stop);
