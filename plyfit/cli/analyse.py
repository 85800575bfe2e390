from dataclasses import asdict
from typing import Annotated

import typer

from plyfit.arena.profile import MeanOverGames, Profile, profile_of
from plyfit.arena.series import enter, play_series
from plyfit.cli import playing
from plyfit.cli.options import ModelsFile, Seed
from plyfit.games.catalog import find_game
from plyfit.io.progress import progress_bar


def command(
    game: Annotated[str, typer.Argument(help=playing.GAME_HELP)],
    player: Annotated[str, typer.Option(help=playing.PLAYER_HELP)] = "random",
    games: Annotated[int, typer.Option("--games", "-n", min=2, help="Games to play.")] = 1000,
    seed: Seed = 0,
    as_json: playing.AsJson = False,
    time_limit: playing.TimeLimit = None,
    depth: playing.Depth = None,
    table: playing.TableSize = None,
    models_file: ModelsFile = None,
) -> None:
    """Measure a game's branching, length, first-player advantage and draw rate by self-play."""
    rules = find_game(game)
    copies = {f"{player} #{seat + 1}": player for seat in range(rules.players)}
    texts = playing.with_options(copies, models_file, time_limit, depth, table)
    records = []
    with enter(rules, texts, models_file) as entrants, progress_bar("Playing") as progress:
        for record in play_series(rules, entrants, games, seed):
            records.append(record)
            progress(len(records), games)
    profile = profile_of(records)
    if as_json:
        playing.print_json({"game": game, "player": player, "seed": seed, **asdict(profile)})
    else:
        print(f"{game}: {games:,} games of {player} against itself (± is one standard error)\n")
        playing.print_columns(_rows(profile), left=2)
    if reason := next((record.reason for record in records if record.reason), None):
        playing.tell(f"{profile.unfinished:,} of the games ended early. The first: {reason}")


def _rows(profile: Profile) -> list[tuple[str, str]]:
    def show(estimate: MeanOverGames, style: str) -> str:
        return f"{estimate.mean:{style}} ± {estimate.se:{style.lstrip('+')}}"

    span = f"{profile.shortest} to {profile.longest}"
    rows = [
        ("Branching", f"{profile.branching:.2f} (at most {profile.most_branching})"),
        ("Length in moves", f"{show(profile.length, '.1f')} ({span})"),
        *((f"Player {seat} wins", show(each, ".1%")) for seat, each in enumerate(profile.wins, 1)),
        ("Player 1's mean score", show(profile.first_player_score, "+.3f")),
    ]
    if profile.first_player_advantage:
        rows.append(("Draw rate", show(profile.draw_rate, ".1%")))
        rows.append(("First-player advantage", show(profile.first_player_advantage, "+.1%")))
    return rows
