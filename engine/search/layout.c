#include "layout.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    pf_feature feature;
    int index;
    uint64_t squares;
    int width; /* SHAPE for a feature that is no pattern on a line */
    int place; /* its line, counted over all families */
} entry;

enum { SHAPE = PF_MAX_LINE + 1 };

static int larger(int a, int b) { return a > b ? a : b; }
static int compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

/* Slots decide which random draws drop a feature, so they must not depend on the order given. */
static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    int order = (b->width == 4) - (a->width == 4);
    order = order ? order : a->width - b->width;
    order = order ? order : compare(a->squares, b->squares);
    order = order ? order : compare(a->feature.pieces, b->feature.pieces);
    return order ? order : a->index - b->index;
}

static entry entry_of(pf_feature feature, int index) {
    if (feature.min_empty == 0)
        feature.spaces = 0;
    uint64_t squares = feature.pieces | feature.spaces;
    assert(squares && !(feature.pieces & feature.spaces));
    assert(feature.min_empty >= 0 && feature.min_empty <= pf_count(feature.spaces));
    bool on_line = feature.min_empty == pf_count(feature.spaces) && pf_count(squares) < SHAPE;
    return (entry){feature, index, squares, on_line ? pf_count(squares) : SHAPE, 0};
}

/* Gives each of the sorted entries its line, and returns the number of families. */
static int assign_lines(entry *entries, int count) {
    int line = -1;
    for (int i = 0; i < count; i++) {
        entry *now = &entries[i], *before = i ? now - 1 : NULL;
        if (!before || now->width != before->width)
            line = (line + PF_FAMILY_LINES) / PF_FAMILY_LINES * PF_FAMILY_LINES;
        /* Twins are dropped independently, so each needs a slot of its own. */
        else if (now->squares != before->squares || now->feature.pieces == before->feature.pieces)
            line++;
        now->place = line;
    }
    return (line + PF_FAMILY_LINES) / PF_FAMILY_LINES;
}

/* Returns the feature's slot, counted from its family's first. */
static int add_to_family(pf_family *family, const entry *added) {
    int line = added->place % PF_FAMILY_LINES, pattern = 0;
    family->width = added->width;
    family->count = line + 1;
    family->count_when_empty |= (uint64_t)(pf_count(added->feature.pieces) < 2) << line;
    for (int square = 0; !family->square_set[line] && square < PF_MAX_SQUARES; square++)
        family->lane[line][square] = -1;
    uint64_t rest = family->square_set[line] = added->squares;
    for (int i = 0; rest; i++, rest &= rest - 1) {
        int square = pf_lowest(rest);
        family->squares[line][i] = (uint8_t)square;
        family->bit[square][line] = (uint8_t)(1 << i);
        family->lane[line][square] = 0x03020100 + 0x04040404 * (i < 2 ? i : i ^ 1);
        family->through[square] |= pf_bit(line);
        pattern |= (int)(added->feature.pieces >> square & 1) << i;
    }
    return (line << family->width) + pattern;
}

static int spare_spaces(const pf_feature *feature) {
    return pf_count(feature->spaces) - feature->min_empty;
}

static void include(pf_plane *plane, int shape) { (*plane)[shape / 64] |= pf_bit(shape % 64); }

static void add_to_block(pf_block *block, const pf_feature *feature) {
    int shape = block->count++;
    block->pieces[shape] = feature->pieces;
    block->spaces[shape] = feature->spaces;
    block->stacks.pieces = larger(block->stacks.pieces, larger(pf_count(feature->pieces), 1) + 1);
    block->stacks.spaces = larger(block->stacks.spaces, larger(spare_spaces(feature), 1) + 1);
    for (uint64_t rest = feature->pieces; rest; rest &= rest - 1)
        include(&block->with_piece[pf_lowest(rest)], shape);
    for (uint64_t rest = feature->spaces; rest; rest &= rest - 1)
        include(&block->with_space[pf_lowest(rest)], shape);
}

/* Fills the families and blocks, and numbers their slots and planes. */
static void arrange(pf_layout *layout, const entry *entries, int on_lines) {
    int slots = 0, planes = 0;
    for (int i = 0; i < on_lines; i++) {
        pf_family *family = &layout->families[entries[i].place / PF_FAMILY_LINES];
        if (!family->count)
            family->first_slot = slots;
        layout->feature_slot[entries[i].index] =
            family->first_slot + add_to_family(family, &entries[i]);
        slots = family->first_slot + (family->count << family->width);
    }
    for (int i = on_lines; i < layout->feature_count; i++) {
        pf_block *block = &layout->blocks[(i - on_lines) / PF_BLOCK_SHAPES];
        if (!block->count) {
            block->first_slot = slots;
            block->first_plane = planes;
        }
        add_to_block(block, &entries[i].feature);
        layout->feature_slot[entries[i].index] = slots++;
        planes = block->first_plane + 2 * block->stacks.pieces + block->stacks.spaces;
    }
    layout->slot_count = ((slots + (1 << PF_MAX_LINE) / 2) / 64 + 1) * 64;
    size_t lines_size = (size_t)layout->family_count * sizeof(pf_family_state);
    layout->planes_at = (lines_size + sizeof(pf_plane) - 1) / sizeof(pf_plane) * sizeof(pf_plane);
    layout->state_size = layout->planes_at + (size_t)planes * sizeof(pf_plane);
}

static void describe_empty_board(pf_layout *layout, const entry *shapes) {
    pf_family_state *states = layout->empty_state;
    for (int f = 0; f < layout->family_count; f++)
        states[f].open[0] = states[f].open[1] = ~UINT64_C(0) >> (64 - layout->families[f].count);

    for (int b = 0; b < layout->block_count; b++) {
        const pf_block *block = &layout->blocks[b];
        pf_plane *lacking = (pf_plane *)((char *)states + layout->planes_at) + block->first_plane;
        pf_plane *spare = lacking + 2 * block->stacks.pieces;
        for (int shape = 0; shape < block->count; shape++) {
            const pf_feature *feature = &shapes[b * PF_BLOCK_SHAPES + shape].feature;
            for (int k = pf_count(feature->pieces); k < block->stacks.pieces; k++) {
                include(&lacking[k], shape);
                include(&lacking[block->stacks.pieces + k], shape);
            }
            for (int k = 0; k <= spare_spaces(feature); k++)
                include(&spare[k], shape);
        }
    }
}

static int most_on_a_square(const pf_layout *layout) {
    int most = 0;
    for (int square = 0; square < layout->grid.squares; square++) {
        int here = 0;
        for (int f = 0; f < layout->family_count; f++)
            here += pf_count(layout->families[f].through[square]);
        for (int b = 0; b < layout->block_count; b++)
            for (int word = 0; word < PF_BLOCK_WORDS; word++)
                here += pf_count(layout->blocks[b].with_piece[square][word] |
                                 layout->blocks[b].with_space[square][word]);
        most = larger(most, here);
    }
    return most;
}

static uint64_t winning_lines(const pf_grid *grid, const pf_family *family) {
    if (family->width != 4 || grid->board.k != 4)
        return 0;
    uint64_t all = 0;
    for (int d = 0; d < PF_DIRECTIONS; d++)
        for (uint64_t starts = grid->starts[d]; starts; starts &= starts - 1) {
            uint64_t lines = ~UINT64_C(0);
            for (int i = 0; i < 4; i++)
                lines &= family->through[pf_lowest(starts) + i * grid->step[d]];
            if (!lines)
                return 0;
            all |= lines;
        }
    return all;
}

/* Never empty, so that NULL always means that memory ran out. */
static void *zeroed(size_t count, size_t size) { return calloc(count + 1, size); }

static bool build(pf_layout *layout, const entry *entries, int on_lines) {
    int shapes = layout->feature_count - on_lines;
    layout->block_count = (shapes + PF_BLOCK_SHAPES - 1) / PF_BLOCK_SHAPES;
    layout->family_memory = zeroed((size_t)layout->family_count + 1, sizeof(pf_family));
    layout->blocks = zeroed((size_t)layout->block_count, sizeof(pf_block));
    layout->feature_slot = zeroed((size_t)layout->feature_count, sizeof(int));
    if (!layout->family_memory || !layout->blocks || !layout->feature_slot)
        return false;
    layout->families = (pf_family *)pf_aligned(layout->family_memory);
    arrange(layout, entries, on_lines);
    layout->most_on_a_square = most_on_a_square(layout);
    layout->winning_lines = winning_lines(&layout->grid, layout->families);

    layout->slot_group = zeroed((size_t)layout->slot_count, sizeof(int));
    layout->empty_state = zeroed(layout->state_size, 1);
    layout->feature_pieces = zeroed((size_t)layout->feature_count, sizeof(uint64_t));
    if (!layout->slot_group || !layout->empty_state || !layout->feature_pieces)
        return false;
    for (int slot = 0; slot < layout->slot_count; slot++)
        layout->slot_group[slot] = -1;
    for (int i = 0; i < layout->feature_count; i++) {
        layout->slot_group[layout->feature_slot[entries[i].index]] = entries[i].feature.group;
        layout->feature_pieces[entries[i].index] = entries[i].feature.pieces;
    }
    describe_empty_board(layout, entries + on_lines);
    return true;
}

pf_layout *pf_layout_new(pf_board board, const pf_feature *features, int count) {
    pf_layout *layout = calloc(1, sizeof *layout);
    entry *entries = zeroed((size_t)count, sizeof *entries);
    bool built = false;
    if (layout && entries) {
        int on_lines = 0;
        for (int i = 0; i < count; i++) {
            entries[i] = entry_of(features[i], i);
            on_lines += entries[i].width != SHAPE;
        }
        qsort(entries, (size_t)count, sizeof *entries, compare_entries);
        layout->grid = pf_grid_of(board);
        layout->feature_count = count;
        layout->family_count = assign_lines(entries, on_lines);
        built = build(layout, entries, on_lines);
    }
    free(entries);
    if (built)
        return layout;
    pf_layout_free(layout);
    return NULL;
}

void pf_layout_free(pf_layout *layout) {
    if (!layout)
        return;
    free(layout->family_memory);
    free(layout->blocks);
    free(layout->slot_group);
    free(layout->feature_slot);
    free(layout->feature_pieces);
    free(layout->empty_state);
    free(layout);
}
