"""The tiny tables behind the pins. They use no random generator, so they cannot drift."""

PEOPLE = "age,hours\n" + "".join(f"{n * n % 23 + n % 9},{n * n * n % 13}\n" for n in range(300))
FLOWERS = "height,width,colour,kind\n" + "".join(
    f"{2 * (n % 3) + n * n % 31 / 10:.1f},{n * 7 % 19 / 4},{['red', 'blue'][n % 7 % 2]},"
    f"{['rose', 'tulip', 'aster'][n % 3]}\n"
    for n in range(60)
)


def write_tables(folder):
    (folder / "people.csv").write_text(PEOPLE)
    (folder / "flowers.csv").write_text(FLOWERS)
