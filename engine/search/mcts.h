/* Monte Carlo tree search whose rollouts and order of moves come from the noisy gains. */
#pragma once

#include "moves.h"

enum { SEARCHER_WON, OPPONENT_WON, DRAWN, UNFINISHED }; /* the first two are sides */

typedef struct mcts_node mcts_node;
struct mcts_node {
    _Alignas(64) int32_t ranks[PF_MAX_SQUARES];             /* of the moves not yet visited */
    mcts_node *parent, *first_child, *last_child, *sibling; /* children in order of noisy gain */
    uint64_t key;
    int32_t best_unvisited;
    int move, side, result;
    int visits;
    double score_sum; /* for the side that moved here */
};

typedef struct {
    pf_searcher *searcher;
    pf_position *scratch[2];
    char *free_space;
    size_t stride;
    pf_choice choice;
} mcts_tree;

PF_INLINE pf_position *mcts_position(mcts_node *node) {
    return pf_position_in(node + 1, PF_MAX_SQUARES);
}

PF_INLINE int result_of_move(const pf_searcher *searcher, const pf_position *position, int side,
                             int move) {
    if (winning_moves(searcher, position, pf_bit(move)))
        return side;
    return one_square_left(searcher, position) ? DRAWN : UNFINISHED;
}

PF_INLINE int32_t rank_legal_moves(mcts_tree *tree, const pf_position *position, uint64_t key,
                                   int32_t *ranks, build built) {
    uint64_t legal = legal_moves(tree->searcher, position, built);
    tree->choice.work++;
    return rank_moves(tree->searcher, position, 0, key, legal, ranks, built);
}

PF_INLINE int play_out(mcts_tree *tree, mcts_node *node, build built) {
    const pf_position *position = mcts_position(node);
    uint64_t stream = pf_derive(node->key, PF_DRAW_ROLLOUT);
    _Alignas(64) int32_t ranks[PF_MAX_SQUARES];
    for (int side = node->side;; side = !side) {
        int move = square_of(rank_legal_moves(tree, position, pf_next(&stream), ranks, built));
        int result = result_of_move(tree->searcher, position, side, move);
        if (result != UNFINISHED)
            return result;
        play(tree->searcher, position, side, move, tree->scratch[side], built);
        position = tree->scratch[side];
    }
}

static int roll_out(mcts_tree *tree, mcts_node *node) {
    build built = for_any_board(tree->searcher);
    if (tree->searcher->plain && built.span == SPAN_OF(36))
        return play_out(tree, node, (build){SPAN_OF(36), PF_MAX_SQUARES, .plain = true});
    return play_out(tree, node, built);
}

/* What a result is worth to `side`. The published fits count black's wins only. */
PF_INLINE double score_of(const pf_searcher *searcher, int result, int side) {
    if (searcher->model->planner == PF_MCTS_BALANCED)
        return result == DRAWN ? 0.5 : result == side;
    int black = !searcher->black_searches;
    return result != black ? 0 : side == black ? 1 : -1;
}

static mcts_node *visit_next_move(mcts_tree *tree, mcts_node *parent) {
    mcts_node *node = (mcts_node *)(tree->free_space += tree->stride);
    int move = square_of(parent->best_unvisited);
    parent->best_unvisited =
        best_rank_except(parent->ranks, move, for_any_board(tree->searcher).span);
    parent->ranks[move] = NO_RANK;
    *node = (mcts_node){
        .parent = parent,
        .key = pf_derive(parent->key, (uint64_t)move),
        .move = move,
        .side = !parent->side,
        .result = result_of_move(tree->searcher, mcts_position(parent), parent->side, move),
    };
    *(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = node;
    parent->last_child = node;
    play(tree->searcher, mcts_position(parent), parent->side, move, mcts_position(node),
         for_any_board(tree->searcher));
    return node;
}

static mcts_node *select_child(mcts_tree *tree, mcts_node *node) {
    const pf_model *model = tree->searcher->model;
    double log_visits = pf_log(node->visits), best_worth = -2;
    mcts_node *best = NULL;
    for (mcts_node *child = node->first_child; child; child = child->sibling) {
        double worth = child->score_sum / child->visits +
                       model->exploration * __builtin_sqrt(log_visits / child->visits);
        if (worth > best_worth) {
            best_worth = worth;
            best = child;
        }
    }
    double unvisited_worth = model->planner == PF_MCTS_BALANCED ? 0.5 : 0;
    if (node->best_unvisited != NO_RANK && unvisited_worth > best_worth)
        return visit_next_move(tree, node);
    return best;
}

static void mcts_iteration(mcts_tree *tree, mcts_node *node) {
    while (node->visits && node->result == UNFINISHED)
        node = select_child(tree, node);
    int result = node->result;
    if (result == UNFINISHED) {
        const pf_position *position = mcts_position(node);
        result = roll_out(tree, node);
        node->best_unvisited =
            rank_legal_moves(tree, position, node->key, node->ranks, for_any_board(tree->searcher));
        tree->choice.children +=
            pf_count(pf_legal_moves(&tree->searcher->layout->grid, pf_occupied(position)));
    }
    for (; node; node = node->parent) {
        node->visits++;
        node->score_sum += score_of(tree->searcher, result, !node->side);
    }
}

static const mcts_node *most_visited(const mcts_node *node) {
    const mcts_node *best = node->first_child;
    for (const mcts_node *child = best; child; child = child->sibling)
        best = child->visits > best->visits ? child : best;
    return best;
}

/* Whether no other move could catch up with the most visited one in the iterations left. */
static bool leader_is_safe(const mcts_node *root, int left) {
    const mcts_node *leader = most_visited(root);
    return leader && leader->visits - (root->visits - 1 - leader->visits) > left;
}

static pf_choice search_mcts(pf_searcher *searcher, uint64_t key, int target) {
    build built = for_any_board(searcher);
    int budget = pf_searcher_budget(searcher, key);
    size_t size = pf_whole_lines(pf_size_with_gains(searcher->layout, built.room));
    mcts_tree tree = {.searcher = searcher, .stride = sizeof(mcts_node) + size};
    if (!pf_searcher_reserve(searcher, 2 * size + tree.stride * (size_t)budget))
        return tree.choice;
    tree.scratch[0] = pf_position_in(searcher->arena, built.room);
    tree.scratch[1] = pf_position_in(searcher->arena + size, built.room);
    tree.free_space = searcher->arena + 2 * size;

    mcts_node *root = (mcts_node *)tree.free_space;
    *root = (mcts_node){.key = pf_derive(key, PF_DRAW_TREE), .result = UNFINISHED};
    start_search(searcher, key, mcts_position(root), built);
    /* As published, black's scores are never below 0, so black tries only its first move. */
    if (target != PF_ANY_MOVE && searcher->model->planner == PF_MCTS && searcher->black_searches)
        budget = 1;
    do
        mcts_iteration(&tree, root);
    while (root->visits < budget && !pf_searcher_halted(searcher) &&
           (target == PF_ANY_MOVE || !leader_is_safe(root, budget - root->visits)));

    const mcts_node *best = most_visited(root);
    tree.choice.move = best ? best->move : square_of(root->best_unvisited);
    tree.choice.iterations = root->visits;
    for (; best && best->result == UNFINISHED; best = most_visited(best))
        tree.choice.depth++;
    return tree.choice;
}
