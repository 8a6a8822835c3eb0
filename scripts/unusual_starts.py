"""Prints experiments/unusual-starts.txt: random positions of the kinds that self-play seldom reaches.

Usage: python3 scripts/unusual_starts.py [SEED]
No network or other program has a say in them.
"""

import base64
import random
import sys

POSITIONS = 20_000
CHECKERS = 15
BAR = 25


class Side:
    """Each side counts the points from its own home, so the opponent's ace point is 24."""

    def __init__(self) -> None:
        self.points = [0] * (BAR + 1)
        self.left = CHECKERS

    def put(self, point: int, count: int) -> None:
        self.points[point] += count
        self.left -= count

    def scatter(self, other: "Side", count: int, centre: float, spread: float) -> None:
        """Puts checkers on open points near `centre`, mostly as made points."""
        goal = max(self.left - count, 0)
        while self.left > goal:
            point = round(random.gauss(centre, spread))
            if 1 <= point <= BAR and (point == BAR or not other.points[BAR - point]):
                is_pair = not self.points[point] and self.left - goal > 1 and random.random() < 0.7
                # Tall stacks are rare in play.
                if random.random() < 0.6 ** max(self.points[point] - 1, 0):
                    self.put(point, 2 if is_pair else 1)


def backgame(defender: Side, attacker: Side) -> None:
    """The defender holds one to three anchors in the home of an attacker who is far ahead."""
    anchors = random.choices([24, 23, 22, 21, 20], weights=[5, 5, 5, 3, 2], k=random.choice([2, 2, 3]))
    for point in set(anchors):
        defender.put(point, 2)
    for side in (defender, attacker):
        side.put(6, 2)
    attacker.scatter(defender, random.choice([0, 0, 0, 1, 2]), 22, 2.5)
    attacker.scatter(defender, random.randint(0, 6), 11.5, 2)
    attacker.scatter(defender, attacker.left, random.uniform(5.5, 8), 1.6)
    defender.scatter(attacker, random.choice([0, 1, 1, 2, 3, 4, 6]), 21.5, 2.5)
    defender.scatter(attacker, random.randint(0, 5), 13, 3)
    defender.scatter(attacker, defender.left, random.uniform(4.5, 7.5), 1.8)


def late_hit(container: Side, runner: Side) -> None:
    """The runner was hit while bearing off, and the other side has yet to close its board."""
    runner.put(BAR, random.choice([1, 1, 1, 2]))
    runner.left -= random.randint(0, 12)
    runner.scatter(container, runner.left, random.uniform(1.5, 3.5), 1.3)
    container.scatter(runner, random.randint(2, 10), random.uniform(12, 21), 4)
    container.scatter(runner, container.left, random.uniform(4, 8), 1.8)


def far_prime(primer: Side, trapped: Side) -> None:
    """A prime outside the home board, which has to be rolled home ahead of a straggler."""
    front = random.randint(4, 16)
    for point in range(front, front + random.choice([4, 5, 6])):
        primer.put(point, 2)
    trapped.put(random.randint(BAR + 1 - front, BAR), random.choice([1, 1, 2]))
    trapped.left -= random.choice([0, 0, random.randint(1, 10)])
    trapped.scatter(primer, trapped.left, random.uniform(1.5, 4), 1.3)
    primer.scatter(trapped, primer.left, front + 6, 4)


def position_id(on_roll: Side, waiting: Side) -> str:
    bits = "".join("1" * count + "0" for side in (waiting, on_roll) for count in side.points[1:])
    return base64.b64encode(int(bits[::-1], 2).to_bytes(10, "little")).decode().rstrip("=")


def main(seed: str = "1") -> None:
    random.seed(int(seed))
    print("# Backgames, late hits and far primes, as scripts/unusual_starts.py draws them.")
    for set_up in random.choices([backgame, late_hit, far_prime], weights=[16, 3, 1], k=POSITIONS):
        sides = [Side(), Side()]
        set_up(*sides)
        random.shuffle(sides)
        print(position_id(*sides))


if __name__ == "__main__":
    main(*sys.argv[1:])
