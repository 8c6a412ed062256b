"""Run by a Python that has osrlib 4: plays each job on standard input, and prints a line of documents for it.

A job has a party, perhaps a setting, and `runs`, each with a key, an adventure, commands and perhaps a placement. With
`every`, the documents are the saves after each command. Otherwise they are the last save, the campaign and the
party's state.
"""

import json
import sys

from osrlib.core.character import Character
from osrlib.crawl.adventure import Adventure, AdventurePlacement, Setting
from osrlib.crawl.campaign import Campaign
from osrlib.crawl.commands import parse_command
from osrlib.crawl.interpreter import Interpreter
from osrlib.crawl.party import Party
from osrlib.persistence import save_campaign, save_game, save_party_state


def documents(job):
    party = Party(members=[Character.model_validate(sheet) for sheet in job["party"]])
    setting = job.get("setting") and Setting.model_validate(job["setting"])
    campaign = Campaign.start("Tour", party, id="tour", setting=setting)
    for key, run in {run["key"]: run for run in job["runs"]}.items():
        placement = run.get("placement") and AdventurePlacement.model_validate(run["placement"])
        campaign.add_adventure(Adventure.model_validate(run["adventure"]), key=key, placement=placement)
    for run in job["runs"]:
        session = campaign.open(run["key"], seed=1)
        session.register_listener(Interpreter(session))
        for command in run["commands"]:
            result = session.execute(parse_command(command))
            if job.get("every"):
                yield save_game(session, include_event_log=False)
            else:
                assert result.accepted, (command, result.rejections)
        if session.mode.value in ("left", "victory"):
            campaign.close(session)
    if not job.get("every"):
        yield from (save_game(session), save_campaign(campaign), save_party_state(campaign.party_state))


for line in sys.stdin:
    print(json.dumps(list(documents(json.loads(line)))))
