"""An extension as a host would write one."""

from delvelog.extend import Extension, PlayerCommand, PublicEvent, RefereeCommand, SecretEvent, require

house = Extension("house", version=1)


class Carouse(PlayerCommand, tag="house.carouse"):
    character_id: str


class Caroused(PublicEvent, tag="house.caroused"):
    character_id: str
    gp: int
    line = "{character_id} drinks {gp} gp away."


class Curse(RefereeCommand, tag="house.curse"):
    character_id: str
    reasons: tuple[str, ...] = ()


class Cursed(SecretEvent, tag="house.cursed"):
    character_id: str
    reasons: tuple[str, ...]
    line = "{character_id} is doomed: {reasons}."


class Mourned(PublicEvent, tag="house.mourned"):
    target_id: str
    line = "A bell tolls for {target_id}."


@house.rule(Carouse, modes=["town"], events=[Caroused])
def carouse(game, command):
    require(game.member(command.character_id).inventory.purse.gp >= 60, "house.too_poor", "It takes 60 gp.")
    play = yield
    gp = play.roll("carousing", "1d6x10")
    play.do({"command_type": "take_coins", "character_id": command.character_id, "coins": {"gp": gp}})
    play.do({"command_type": "award_xp", "character_id": command.character_id, "amount": gp})
    play.emit(Caroused(command.character_id, gp))


@house.options(Carouse)
def ways_to_carouse(game):
    for member in game.view.party:
        yield f"{member.name}: carouse", Carouse(member.id)


@house.rule(Curse, events=[Cursed])
def curse(game, command):
    game.member(command.character_id)
    play = yield
    play.do({"command_type": "set_flag", "key": "doomed", "value": command.character_id})
    play.emit(Cursed(command.character_id, command.reasons))


@house.hook("damage")
def sharp(play, about, amount):
    return amount + 1


@house.after("combat.death.died", events=[Mourned])
def mourn(play, event):
    play.emit(Mourned(event.target_id))
