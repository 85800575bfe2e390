#include "searcher.h"

#include <stdlib.h>
#include <string.h>

#include "lines.h"
#include "shapes.h"

double pf_log(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    /* x = m * 2^exponent with m within a factor of sqrt(2) of 1, where the series is short. */
    int exponent = (int)((bits + UINT64_C(0x00095f619980c433)) >> 52) - 1023;
    bits -= (uint64_t)exponent << 52;
    double m;
    memcpy(&m, &bits, sizeof m);
    double z = (m - 1) / (m + 1), series = 0;
    for (int odd = 15; odd > 0; odd -= 2)
        series = series * z * z + 1.0 / odd;
    return 2 * z * series + exponent * 0.6931471805599453;
}

static int32_t rounded(double x, double limit) {
    x = x > limit ? limit : x < -limit ? -limit : x;
    return (int32_t)(x < 0 ? x - 0.5 : x + 0.5);
}

static int32_t out_of_2_to_30(double chance) { return rounded(chance * 0x1p30, 0x1p30); }

static pf_search *kernel_of(pf_kernel kernel) {
#if PF_X86_KERNELS
    if (kernel != PF_PORTABLE)
        return kernel == PF_AVX512 ? pf_search_avx512 : pf_search_avx2;
#endif
    (void)kernel;
    return pf_search_portable;
}

/* Weights saturate at 4 million fixed-point units, or lower if a gain could overflow. */
static double weight_limit(const pf_layout *layout) {
    double limit = 0x1p30 / (6 * layout->most_on_a_square + 2);
    return limit < 4e6 ? limit : 4e6;
}

static void fill_weights(const pf_model *model, double scale, pf_weights weights) {
    const pf_layout *layout = model->layout;
    double limit = weight_limit(layout);
    for (int i = 0; i < layout->feature_count; i++) {
        int slot = layout->feature_slot[i];
        const pf_group *group = &model->groups[layout->slot_group[slot]];
        weights.active[slot] = rounded(group->active * scale * model->unit, limit);
        weights.passive[slot] = rounded(group->passive * scale * model->unit, limit);
    }
}

static pf_weights take_weights(int32_t **rows, int slots) {
    *rows += 2 * slots;
    return (pf_weights){*rows - 2 * slots, *rows - slots};
}

static void fill_tables(pf_searcher *searcher, int32_t *rows) {
    const pf_model *model = searcher->model;
    const pf_layout *layout = model->layout;
    bool drops = false;
    for (int group = 0; group < model->group_count; group++)
        drops |= model->groups[group].drop > 0;

    for (int side = 0; side < 2; side++) {
        if (side && model->opponent_scale == model->searcher_scale) {
            searcher->all[1] = searcher->all[0];
            searcher->kept[1] = searcher->kept[0];
            break;
        }
        searcher->all[side] = searcher->kept[side] = take_weights(&rows, layout->slot_count);
        fill_weights(model, side ? model->opponent_scale : model->searcher_scale,
                     searcher->all[side]);
        if (drops)
            searcher->kept[side] = take_weights(&rows, layout->slot_count);
    }
    searcher->kept[2] = searcher->kept[0];
    searcher->drop = drops ? rows : NULL;
    for (int i = 0; i < layout->feature_count; i++) {
        int slot = layout->feature_slot[i];
        rows[slot] = out_of_2_to_30(model->groups[layout->slot_group[slot]].drop);
    }
}

enum { ROOT_BONUS_LIMIT = 1 << 19 };

static double magnitude(double x) { return x < 0 ? -x : x; }

static bool gains_are_small(const pf_model *model) {
    double sum = 0;
    for (int group = 0; group < model->group_count; group++) {
        double size =
            magnitude(model->groups[group].active) + magnitude(model->groups[group].passive);
        sum = size > sum ? size : sum;
    }
    /* A line adds two weights to a gain, and a side's scale is at most 2. */
    sum *= 4 * model->layout->most_on_a_square;
    for (int square = 0; square < model->layout->grid.squares; square++)
        sum += magnitude(model->center[square]) + magnitude(model->opening_bonus[square]);
    return sum * model->unit + UINT16_MAX + ROOT_BONUS_LIMIT < PF_VALUE_LIMIT / 2;
}

static bool is_plain(const pf_model *model) {
    const pf_layout *layout = model->layout;
    return layout->family_count == 1 && layout->families[0].width == 4 && !layout->grid.fall &&
           !layout->block_count && !model->early_stop && model->branching == 0 &&
           model->tile_drop == 0 && model->win_value == 0 && gains_are_small(model);
}

void pf_searcher_set_model(pf_searcher *searcher, const pf_model *model, bool new_weights) {
    const pf_layout *layout = searcher->layout;
    int32_t threshold = rounded(model->pruning_threshold * model->unit, 2 * PF_VALUE_LIMIT + 1);
    searcher->model = model;
    searcher->pruning_threshold = threshold > 0 ? threshold : 1;
    searcher->tile_drop = out_of_2_to_30(model->tile_drop);
    searcher->log_continue = model->stopping_prob < 1 ? pf_log(1 - model->stopping_prob) : 0;
    searcher->win_value = rounded(model->win_value * model->unit, PF_VALUE_LIMIT);
    if (!new_weights)
        return;
    searcher->plain = is_plain(model);
    double limit = weight_limit(layout);
    for (int square = 0; square < layout->grid.squares; square++)
        searcher->center[square] = rounded(model->center[square] * model->unit, limit);
    size_t root_size = pf_whole_lines(pf_position_size(layout));
    fill_tables(searcher, (int32_t *)((char *)searcher->root + root_size));
}

void pf_searcher_open(pf_searcher *searcher, const pf_model *model, const int *stop) {
    const pf_layout *layout = model->layout;
    *searcher = (pf_searcher){
        .layout = layout,
        .search = kernel_of(model->kernel),
        .stop = stop,
        .noise = model->noise,
        .noise_window = (uint64_t)model->noise_size - 1,
        .all_squares = layout->grid.all,
    };
    for (int kind = 0; kind < PF_RULE_KINDS; kind++)
        searcher->ruled |= model->rules[kind] != NULL;

    enum { ROWS = 9 }; /* all and kept, active and passive, for two sides; and the drop rates */
    size_t root_size = pf_whole_lines(pf_position_size(layout));
    searcher->tables = calloc(1, 63 + root_size + ROWS * (size_t)layout->slot_count * 4);
    if (!searcher->tables) {
        searcher->status = PF_NO_MEMORY;
        return;
    }
    searcher->root = (pf_position *)pf_aligned(searcher->tables);
    pf_searcher_set_model(searcher, model, true);
}

void pf_searcher_close(pf_searcher *searcher) {
    free(searcher->tables);
    free(searcher->arena_memory);
}

bool pf_searcher_reserve(pf_searcher *searcher, size_t size) {
    if (size <= searcher->arena_size)
        return true;
    free(searcher->arena_memory);
    size += size / 2;
    searcher->arena_memory = malloc(size + 63);
    if (!searcher->arena_memory) {
        searcher->arena_size = 0;
        searcher->status = PF_NO_MEMORY;
        return false;
    }
    searcher->arena = pf_aligned(searcher->arena_memory);
    searcher->arena_size = size;
    return true;
}

int pf_searcher_budget(const pf_searcher *searcher, uint64_t key) {
    if (searcher->model->iterations > 0)
        return searcher->model->iterations;
    if (searcher->model->stopping_prob >= 1)
        return 1;
    double uniform = 1 - pf_unit(pf_derive(key, PF_DRAW_BUDGET));
    double budget = 1 + pf_log(uniform) / searcher->log_continue;
    return budget < PF_MAX_ITERATIONS ? (int)budget : PF_MAX_ITERATIONS;
}

static void place_at_root(pf_searcher *searcher, int square) {
    const pf_layout *layout = searcher->layout;
    pf_position *root = searcher->root;
    for (int f = 0; f < layout->family_count; f++)
        place_on_lines(&layout->families[f], &root->families[f], &root->families[f], square);
    for (const pf_block *block = layout->blocks; block < layout->blocks + layout->block_count;
         block++) {
        pf_plane before[3 * (PF_MAX_SQUARES + 1)], *planes = planes_of(layout, block, root);
        memcpy(before, planes,
               (size_t)(2 * block->stacks.pieces + block->stacks.spaces) * sizeof *planes);
        place_on_shapes(block, before, planes, square, block->stacks);
    }
}

/* What holding the feature in this slot is worth to the searcher, who is to move. */
static double worth(const pf_model *model, int slot, int side) {
    int group = model->layout->slot_group[slot];
    return group < 0 ? 0 : side ? -model->groups[group].passive : model->groups[group].active;
}

/* The root's value, with no feature dropped and neither side scaled. */
static double value_at_root(const pf_searcher *searcher) {
    const pf_model *model = searcher->model;
    const pf_layout *layout = searcher->layout;
    const pf_position *root = searcher->root;
    double value = 0;
    for (int side = 0; side < 2; side++) {
        for (uint64_t stones = root->stones[side]; stones; stones &= stones - 1)
            value += (1 - 2 * side) * model->center[pf_lowest(stones)];
        for (int f = 0; f < layout->family_count; f++) {
            const pf_family *family = &layout->families[f];
            for (uint64_t lines = root->families[f].open[side]; lines; lines &= lines - 1) {
                int line = pf_lowest(lines), row = family->first_slot + (line << family->width);
                value += worth(model, row + root->families[f].pattern[line], side);
            }
        }
        for (int b = 0; b < layout->block_count; b++) {
            const pf_block *block = &layout->blocks[b];
            shape_status status;
            read_status(block->stacks, planes_of(layout, block, root), false, &status);
            for (int word = 0; word < PF_BLOCK_WORDS; word++)
                for (uint64_t held = status.held.side[side][word]; held; held &= held - 1)
                    value += worth(model, block->first_slot + 64 * word + pf_lowest(held), side);
        }
    }
    return value;
}

static void set_bonus(pf_searcher *searcher, uint64_t occupied) {
    const pf_model *model = searcher->model;
    searcher->bonus_at = model->root_bonus ? occupied : 0;
    if (searcher->bonus_at != occupied)
        return;
    double limit = occupied ? 0 : weight_limit(searcher->layout);
    for (int square = 0; square < searcher->layout->grid.squares; square++) {
        double bonus = model->root_bonus ? model->root_bonus[square] : 0;
        searcher->bonus[square] = rounded(model->opening_bonus[square] * model->unit, limit) +
                                  rounded(bonus * model->unit, ROOT_BONUS_LIMIT);
    }
}

static void set_focus(pf_searcher *searcher) {
    const pf_model *model = searcher->model;
    const pf_layout *layout = searcher->layout;
    uint64_t recent = (model->last_move < 0 ? 0 : pf_bit(model->last_move)) |
                      (model->own_last_move < 0 ? 0 : pf_bit(model->own_last_move));
    double factors[2] = {recent ? model->focus : 1, 1 / model->focus};
    for (int i = 0; i < layout->feature_count; i++) {
        int slot = layout->feature_slot[i];
        double chance = model->groups[layout->slot_group[slot]].drop;
        double odds = chance * factors[(layout->feature_pieces[i] & recent) != 0];
        searcher->drop[slot] = out_of_2_to_30(odds / (1 - chance + odds));
    }
}

void pf_searcher_set_position(pf_searcher *searcher, pf_batch batch, int64_t row) {
    uint64_t black = batch.black[row], white = batch.white[row];
    pf_position *root = searcher->root;
    searcher->black_searches = pf_count(black) == pf_count(white);
    root->stones[!searcher->black_searches] = black;
    root->stones[searcher->black_searches] = white;
    memcpy(root->families, searcher->layout->empty_state, searcher->layout->state_size);
    /* Any order in which the colours take turns leads to the same state. */
    for (uint64_t next = black, waiting = white; next;) {
        uint64_t rest = next & (next - 1);
        place_at_root(searcher, pf_lowest(next));
        next = waiting;
        waiting = rest;
    }
    set_bonus(searcher, black | white);
    if (searcher->model->focus > 0 && searcher->drop)
        set_focus(searcher);
    searcher->root_value = rounded(value_at_root(searcher) * searcher->model->unit, PF_VALUE_LIMIT);
    searcher->position_key =
        pf_derive(pf_derive(pf_derive(pf_mix(batch.seed), black), white), batch.occurrence[row]);
}
