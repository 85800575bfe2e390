/* The loops over positions and samples that api.h declares. */
#include <float.h>

#include "searcher.h"

static uint64_t key_of_sample(const pf_searcher *searcher, int64_t sample) {
    return pf_derive(searcher->position_key, (uint64_t)sample);
}

static bool lapses(const pf_searcher *searcher, uint64_t key) {
    return pf_unit(pf_derive(key, PF_DRAW_LAPSE)) < searcher->model->lapse_rate;
}

/* A lapse or a habit, of no iterations, falls in any bin alike. */
static int time_bin(const pf_model *model, uint64_t key, int iterations) {
    double uniform = pf_unit(pf_derive(key, PF_DRAW_TIME));
    if (!iterations)
        return model->time_edges[0] < DBL_MAX ? (int)(uniform * PF_TIME_BINS) : 0;
    double time = pf_log(model->base_time + model->iteration_time * iterations + DBL_MIN) +
                  model->time_scale * pf_log(uniform / (1 - uniform) + DBL_MIN);
    int bin = 0;
    while (bin < PF_TIME_BINS - 1 && time > model->time_edges[bin])
        bin++;
    return bin;
}

static pf_choice unsearched(const pf_model *model, uint64_t key, int square) {
    return (pf_choice){.move = model->time_edges ? square * PF_TIME_BINS + time_bin(model, key, 0)
                                                 : square};
}

static pf_choice think(pf_searcher *searcher, uint64_t key, int target) {
    if (searcher->model->habits) {
        double draw = pf_unit(pf_derive(key, PF_DRAW_HABIT));
        for (int square = 0; square < searcher->layout->grid.squares; square++)
            if ((draw -= searcher->model->habits[square]) < 0)
                return unsearched(searcher->model, key, square);
    }
    if (!searcher->model->time_edges)
        return searcher->search(searcher, key, target);
    /* A search that is sure to end in its target is cut short, but now its length counts. Only
     * best-first search shows when that happened. */
    bool aims = target != PF_ANY_MOVE && searcher->model->planner == PF_BEST_FIRST;
    int square = aims ? target / PF_TIME_BINS : PF_ANY_MOVE;
    pf_choice choice = searcher->search(searcher, key, square);
    if (choice.move == square && choice.iterations == 1)
        choice = searcher->search(searcher, key, PF_ANY_MOVE);
    if (choice.move >= 0)
        choice.move =
            choice.move * PF_TIME_BINS + time_bin(searcher->model, key, choice.iterations);
    return choice;
}

static pf_choice choose(pf_searcher *searcher, uint64_t key, int target) {
    if (!lapses(searcher, key))
        return think(searcher, key, target);
    uint64_t legal = pf_legal_moves(&searcher->layout->grid, pf_occupied(searcher->root));
    return unsearched(searcher->model, key, pf_pick(pf_derive(key, PF_DRAW_LAPSE_MOVE), legal));
}

static void visit(pf_searcher *searcher, pf_batch batch, int64_t row) {
    if (batch.models)
        pf_searcher_set_model(searcher, &batch.models[row], batch.weights_vary);
    pf_searcher_set_position(searcher, batch, row);
}

static pf_status finish(pf_searcher *searcher) {
    pf_searcher_close(searcher);
    return searcher->status;
}

pf_status pf_simulate(const pf_model *model, pf_batch batch, int64_t samples, int64_t *counts,
                      pf_tree_sums *sums, const int *stop) {
    pf_searcher searcher;
    pf_searcher_open(&searcher, model, stop);
    for (int64_t row = 0; row < batch.count && !pf_searcher_halted(&searcher); row++) {
        visit(&searcher, batch, row);
        int moves = model->layout->grid.squares * (searcher.model->time_edges ? PF_TIME_BINS : 1);
        for (int64_t sample = 0; sample < samples; sample++) {
            pf_choice choice = choose(&searcher, key_of_sample(&searcher, sample), PF_ANY_MOVE);
            if (pf_searcher_halted(&searcher))
                break;
            counts[row * moves + choice.move]++;
            sums[row].depth += choice.depth;
            sums[row].depth_squared += choice.depth * choice.depth;
            sums[row].iterations += choice.iterations;
            if (choice.iterations)
                sums[row].branching += (double)choice.children / choice.iterations;
        }
    }
    return finish(&searcher);
}

pf_status pf_count_hits(const pf_model *model, pf_batch batch, const int64_t *moves,
                        const int64_t *samples, int64_t *hits, int64_t *work, const int *stop) {
    pf_searcher searcher;
    pf_searcher_open(&searcher, model, stop);
    for (int64_t row = 0; row < batch.count && !pf_searcher_halted(&searcher); row++) {
        if (samples[row] > 0)
            visit(&searcher, batch, row);
        for (int64_t sample = 0; sample < samples[row] && !pf_searcher_halted(&searcher);
             sample++) {
            uint64_t key = key_of_sample(&searcher, sample);
            pf_choice choice = think(&searcher, key, (int)moves[row]);
            hits[row] += choice.move == moves[row];
            work[row] += choice.work;
        }
    }
    return finish(&searcher);
}

/* The first hit at draw K makes 1 + 1/2 + ... + 1/(K-1) an unbiased estimate of -log p, and
 * 1 + 1/4 + ... + 1/(K-1)^2 an estimate of its variance. */
static void record_draw(pf_ibs_state *state, bool hit, int64_t cap) {
    state->draws++;
    if (!hit) {
        double term = 1.0 / (double)++state->misses;
        state->nll += term;
        state->variance += term * term;
    }
    if (hit || state->misses >= cap) {
        state->capped += !hit;
        state->misses = 0;
        state->repeats_left--;
    }
}

pf_status pf_advance_ibs(const pf_model *model, pf_batch batch, const int64_t *moves,
                         pf_ibs_state *states, const int64_t *until_draws, int64_t cap,
                         const int *stop) {
    pf_searcher searcher;
    pf_searcher_open(&searcher, model, stop);
    for (int64_t row = 0; row < batch.count && !pf_searcher_halted(&searcher); row++) {
        pf_ibs_state *state = &states[row];
        if (state->repeats_left)
            visit(&searcher, batch, row);
        while (state->repeats_left && state->draws < until_draws[row]) {
            pf_choice choice =
                choose(&searcher, key_of_sample(&searcher, state->draws), (int)moves[row]);
            if (pf_searcher_halted(&searcher))
                break;
            state->work += choice.work;
            record_draw(state, choice.move == moves[row], cap);
        }
    }
    return finish(&searcher);
}

pf_status pf_trace_search(const pf_model *model, pf_batch batch, int64_t sample, pf_trace *trace,
                          const int *stop) {
    pf_searcher searcher;
    pf_searcher_open(&searcher, model, stop);
    if (searcher.status != PF_OK)
        return finish(&searcher);
    visit(&searcher, batch, 0);
    searcher.trace = trace;
    searcher.plain = false;
    uint64_t key = key_of_sample(&searcher, sample);
    pf_choice choice = choose(&searcher, key, PF_ANY_MOVE);

    trace->move = choice.move;
    trace->depth = choice.depth;
    trace->iterations = choice.iterations;
    trace->lapsed = lapses(&searcher, key);
    trace->root_value = searcher.root_value;
    for (int i = 0; searcher.drop && !trace->lapsed && i < model->layout->feature_count; i++) {
        int slot = model->layout->feature_slot[i];
        trace->dropped[i] =
            pf_lane_draw(pf_derive(key, PF_DRAW_DROPS), (uint32_t)slot) < searcher.drop[slot];
    }
    return finish(&searcher);
}
