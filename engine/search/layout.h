/* Features arranged so that a move costs a few look-ups, however many features there are.
 *
 * A feature that needs all its spaces is one pattern of stones on a *line*: a short list of
 * squares, straight or not. Its weight has a slot in the line's row, indexed by the pattern:
 *
 *      squares   10 11 12 13
 *      stones     .  x  x  .      slot = row + 0b0110
 *
 * Any other feature is a *shape*. Shapes are followed 256 at a time, in bit planes. */
#pragma once

#include <stddef.h>

#include "../grid.h"
#include "api.h"

#define PF_MAX_LINE 6
#define PF_FAMILY_LINES 64
#define PF_BLOCK_SHAPES 256
#define PF_BLOCK_WORDS (PF_BLOCK_SHAPES / 64)

/* Up to 64 lines of one width, so that a set of them is one word. Lines of 4 come first. */
typedef struct {
    _Alignas(
        64) int32_t lane[PF_FAMILY_LINES][PF_MAX_SQUARES]; /* for lines of 4: see first_family.h */
    uint8_t bit[PF_MAX_SQUARES][PF_FAMILY_LINES]; /* a square's bit in each line's pattern, or 0 */
    uint64_t through[PF_MAX_SQUARES];             /* the lines through each square */
    uint8_t squares[PF_FAMILY_LINES][8];
    uint64_t square_set[PF_FAMILY_LINES];
    int width, count;
    int first_slot;
    uint64_t count_when_empty; /* lines with a feature of fewer than two pieces */
} pf_family;

typedef struct {
    uint64_t open[2];                 /* lines on which a side's opponent has no stone */
    uint64_t two, three;              /* lines with at least that many stones */
    uint8_t pattern[PF_FAMILY_LINES]; /* which of each line's squares are taken */
} pf_family_state;

/* A set of a block's shapes. */
typedef uint64_t pf_plane __attribute__((vector_size(PF_BLOCK_SHAPES / 8), aligned(8), may_alias));

typedef struct {
    int pieces, spaces;
} pf_stacks;

/* A block's state is three stacks of planes:
 *
 *      lacking[side][k], k < stacks.pieces    shapes the side can still make with k more stones
 *      spare[k], k < stacks.spaces              shapes with at least k more empty spaces than
 * needed
 */
typedef struct {
    pf_plane with_piece[PF_MAX_SQUARES], with_space[PF_MAX_SQUARES];
    uint64_t pieces[PF_BLOCK_SHAPES], spaces[PF_BLOCK_SHAPES];
    pf_stacks stacks;
    int count;
    int first_slot, first_plane;
} pf_block;

struct pf_layout {
    pf_grid grid;
    pf_family *families; /* aligned, within family_memory */
    void *family_memory;
    pf_block *blocks;
    int family_count, block_count;

    int slot_count;  /* a multiple of 64, with half a row of PF_MAX_LINE to spare */
    int *slot_group; /* -1 where a pattern is no feature */
    int feature_count;
    int *feature_slot;
    uint64_t *feature_pieces;
    int most_on_a_square;   /* lines and shapes, which bounds the size of a gain */
    uint64_t winning_lines; /* the first family's lines that win, or 0 unless all wins are there */

    size_t planes_at, state_size; /* a state is the families', then the blocks' planes */
    void *empty_state;
};

PF_INLINE char *pf_aligned(void *memory) { return (char *)memory + (-(uintptr_t)memory & 63); }
