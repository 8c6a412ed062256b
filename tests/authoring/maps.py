"""Small exports in the shape of One Page Dungeon's."""


def rect(x, y, w=1, h=1, **more):
    return {"x": x, "y": y, "w": w, "h": h, **more}


def doorway(x, y, kind, dx=1, dy=0):
    return {"x": x, "y": y, "dir": {"x": dx, "y": dy}, "type": kind}


def row_of_rooms(*kinds, **more):
    """The way in is at 0,0. East of it are rooms of 3 by 3 cells, each with a doorway of the next kind beyond it."""
    doors = [doorway(4 * index, 0, kind) for index, kind in enumerate((3, *kinds))]
    rooms = [rect(each["x"] + 1, -1, 3, 3) for each in doors if each["type"] != 8]
    rects = rooms + [rect(each["x"], 0) for each in doors]
    return {"version": "1.2.4", "title": "Salt Vault", "story": "It is dry.", "rects": rects, "doors": doors} | more
