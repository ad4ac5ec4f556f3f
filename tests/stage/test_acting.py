from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb import MotiondbError, Stage, play
from motiondb.motion import ground, posture
from motiondb.motion import rotations as rot
from motiondb.stage.acting.replaying import Replay
from motiondb.stage.acting.standing import calmest, to_and_fro
from motiondb.stage.silhouettes import Silhouette
from motiondb_datasets.gestures import demo_gestures
from stage.acted import ANN, peak_acceleration, script_of

BO = "<character name='Bo' place='3 0' facing='-90' voice='silent'/>"
WAVE = "<gesture name='wave' clip='wave.npz' mask='right_arm'/>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gestures")
    motiondb.save(demo_gestures()["wave"], folder / "wave.npz")
    return folder


def at(motion, role):
    return motion.world_positions[:, motion.skeleton.joint(role)]


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(rot.normalized(a) @ rot.normalized(b), -1, 1)))


def test_a_walk_goes_round_a_prop_and_ends_facing_the_other_at_talking_distance(db):
    crate = "<prop name='crate' box='0.5 1 0.5' place='1 0'/>"
    far = BO.replace("3 0", "4 0")
    ann = ANN.replace("name='Ann'", "name='Ann' place='-1 0' facing='90'")
    shown = play(script_of(db, "<walk who='Ann' to='Bo' distance='1'/>", ann + far + crate))
    motion = shown.motions["Ann"]
    assert at(motion, "pelvis")[-1, ::2] == pytest.approx([3, 0], abs=0.02)
    assert np.degrees(ground.stance(motion[-1:])[1][0]) == pytest.approx(90, abs=3)
    assert rot.length(at(motion, "pelvis")[:, ::2] - [1, 0]).min() > 0.45
    assert np.ptp(at(shown.motions["Bo"], "left_toe"), axis=0).max() < 0.01


@pytest.mark.parametrize("when", [0.9, 1.7])
def test_an_interrupt_causes_no_pop(db, folder, when):
    actions = """<par><walk to='1 7'/><play gesture='wave' offset='0.3'/>
        <point at='3 1.5 6' hand='left' seconds='9'/><look at='-2 2 7' seconds='9'/>
        <say>Bob may pop by, or maybe my pal will, by and by.</say>
        <feel emotion='afraid' seconds='9'/></par>"""
    script = script_of(db, actions, ANN + WAVE, folder)
    whole, cut = (Stage(script, record=True, appearance=False) for _ in range(2))
    whole.step(4)
    cut.step(when)
    cut.interrupt()
    events = cut.step(0)
    (stopping,) = (one.seconds for one in events if one.action == "walk")
    cut.step(stopping - 0.1)
    assert cut.busy
    cut.step(4.1 - when - stopping)
    assert not cut.busy
    assert {one.action for one in events if one.interrupted} == {
        *(None, "walk", "play", "point", "look", "say", "feel")
    }
    whole, cut = whole.performance(), cut.performance()
    motion, frame = cut.motions["Ann"], round(when * 60)
    assert peak_acceleration(motion[frame - 3 :]) < 1.3 * peak_acceleration(whole.motions["Ann"])
    assert rot.length(np.diff(motion.world_positions[-10:], axis=0)).max() * 60 < 0.15
    for name, curve in cut.morphs["Ann"].items():
        if not name.startswith("eye"):
            assert np.abs(np.diff(curve[frame - 1 :])).max() < 0.2, name
    assert not any(curve[-1] for name, curve in cut.morphs["Ann"].items() if "viseme" in name)


def test_gestures_that_overlap_are_averaged_in_either_order(db, tmp_path):
    idle = calmest(db)[:1]
    elbow = idle.skeleton.joint("right_elbow")
    for name, degrees in (("a", 30), ("b", 90)):
        rotations = idle.rotations.copy()
        rotations[:, elbow] = rot.yaw(np.radians(degrees))
        motiondb.save(replace(idle, rotations=rotations), tmp_path / f"{name}.npz")
    own = "".join(f"<gesture name='{name}' clip='{name}.npz' mask='right_arm'/>" for name in "ab")

    def bend(names):
        actions = "".join(f"<play gesture='{name}'/>" for name in names)
        stage = Stage(script_of(db, f"<par>{actions}</par>", ANN + own, tmp_path))
        stage.step(0.75)
        _, y, _, w = stage.character().pose.rotations[elbow]
        return np.degrees(2 * np.arctan(y / w))

    assert [bend(names) for names in ("a", "b", "ab", "ba")] == pytest.approx(
        [30, 90, 60, 60], abs=3
    )


def test_the_arm_points_and_the_face_looks_at_their_targets(db):
    stage = Stage(script_of(db, "<par><point at='-2 1.6 3'/><look at='2 1.2 3'/></par>"))
    stage.step(1.4)
    pose = stage.character().pose
    shoulder, wrist, head = map(pose.skeleton.joint, ("right_shoulder", "right_wrist", "head"))
    places = pose.world_positions
    assert degrees_between(places[wrist] - places[shoulder], [-2, 1.6, 3] - places[shoulder]) < 6
    square = rot.inverse(posture.t_pose(calmest(db)).world_rotations[0, head])
    ahead = rot.rotate(rot.multiply(pose.world_rotations[head], square), posture.AHEAD)
    assert degrees_between(ahead, [2, 1.2, 3] - places[head]) < 6


def test_a_walk_keeps_off_a_table_that_is_close_and_stops_before_a_long_wall(db):
    props = "<prop name='table' box='2 0.75 1' place='0 1.5'/>"
    props += "<prop name='wall' box='9 2.5 0.2' place='3 5'/>"
    motion = play(script_of(db, "<walk to='0 3'/><walk to='wall'/>", ANN + props)).motions["Ann"]
    places = at(motion, "pelvis")[:, ::2]
    assert rot.length((np.abs(places - [0, 1.5]) - [1, 0.5]).clip(0)).min() > 0.15
    assert places[-1] == pytest.approx([0, 4.9 - 0.45], abs=0.04)
    with pytest.raises(MotiondbError, match="the mark is inside table"):
        play(script_of(db, "<walk to='0 1.5'/>", ANN + props))
    with pytest.warns(motiondb.MotiondbWarning, match="it ends where Bo stands"):
        Stage(script_of(db, "<walk who='Ann' to='3 0.1'/>", ANN + BO)).step()


def head_turns(motion):
    """Degrees to the left since the first frame."""
    turns = motion.world_rotations[:, motion.skeleton.joint("head")]
    ahead = rot.rotate(rot.multiply(turns, rot.inverse(turns[0])), posture.AHEAD)
    return np.degrees(np.unwrap(np.arctan2(ahead[:, 0], ahead[:, 2])))


def test_what_is_behind_is_looked_at_over_a_shoulder_and_let_go_gently_on_a_walk(db):
    actions = "<look at='0.1 1.6 -3'/><wait seconds='1'/><walk to='0 4' offset='0.1'/>"
    turns = head_turns(play(script_of(db, actions)).motions["Ann"])
    assert 80 < turns[60] < 115 and abs(turns[180]) < 20
    assert np.abs(np.diff(turns)).max() * 60 < 330


def test_an_arm_swings_from_one_point_to_the_next_as_calmly_as_it_rises(db):
    points = [f"<point at='{x} 1.5 2' hand='left' seconds='1'/>" for x in (3, -1)]
    motion = play(script_of(db, "".join(points))).motions["Ann"]
    assert peak_acceleration(motion[55:]) < 1.2 * peak_acceleration(motion[:55])
    assert at(motion, "left_wrist")[55:, 1].min() > 1.2


def test_a_look_finds_the_eyes_of_a_users_model(db, scene):
    robot = f"<character name='R' place='0 1' facing='180' model='{scene}/RobotExpressive.glb'/>"
    stage = Stage(script_of(db, "<look who='Ann' at='R'/>", ANN + robot), record=True)
    stage.step(0.1)
    seen = Silhouette(Replay(stage.performance()).subjects[1]).eyes(np.array([0.1]))[0]
    assert stage._scene.characters["R"].eyes() == pytest.approx(seen, abs=0.03)


@pytest.mark.parametrize("rate", [144, 50, 40])
def test_steps_at_a_hosts_own_rate_add_up_to_its_time(db, rate):
    stage = Stage(script_of(db), appearance=False)
    stage.step()
    for _ in range(rate):
        stage.step(1 / rate)
    assert stage.time == 1


def test_rehearsing_moves_nobody(db):
    stage = Stage(script_of(db), appearance=False)
    before = stage.character().pose.world_positions
    stage.rehearse()
    stage.step(1)
    assert stage.character().pose.world_positions == pytest.approx(before, abs=0.03)


def test_a_message_that_fails_changes_nothing_and_a_setting_can_be_given_again(db):
    stage = Stage(script_of(db, "<wait seconds='9'/>"), record=True, appearance=False)
    stage.start(f"<script><define>{BO}</define><play who='Bo' gesture='no'/></script>", alone=True)
    stage.interrupt("mian")
    assert [one.kind for one in stage.step()] == ["failed", "failed", "started", "started"]
    assert stage.names == ("Ann",)
    for speed in (1, 5, 1):
        stage.start(f"<script><define><wind velocity='{speed} 0 0'/></define></script>")
    stage.start("<wait/>", alone=True)
    assert "main" in [one.script for one in stage.step() if one.interrupted]
    assert stage.performance().wind.tolist() == [1, 0, 0]


def test_a_recording_is_filmed_with_the_wind_of_each_frame(db):
    haired = "<character name='Ann' voice='silent'><hair strands='50'/></character>"
    stage = Stage(script_of(db, definitions=haired), fps=10, record=True, appearance=False)
    stage.step(0.3)
    calm = stage.performance()
    stage.start("<script><define><wind velocity='20 0 0'/></define></script>")
    stage.step(0.5)
    whole = stage.performance()
    assert [whole.wind_at(frame)[0] for frame in range(8)] == [0] * 3 + [20] * 5
    assert (whole.wind.tolist(), len(calm.earlier_winds)) == ([20, 0, 0], 0)
    replay = Replay(whole)
    before, after = (replay.figures(time)[0].hair.guides for time in (0.2, 0.7))
    assert before == pytest.approx(Replay(calm).figures(0.2)[0].hair.guides, abs=0.005)
    assert (after - before)[:, -1, 0].mean() > 0.05


def test_what_is_hidden_is_not_drawn_and_a_held_prop_goes_with_the_hand(db, folder):
    cup = "<prop name='cup' box='0.1 0.1 0.1' joint='right_wrist' hidden='true'/>"
    actions = "<par><play gesture='wave'/><show what='cup' offset='0.5'/>"
    shown = play(
        script_of(db, actions + "<hide what='Ann' offset='2'/></par>", ANN + WAVE + cup, folder)
    )
    replay = Replay(shown)
    alive = [[one.alive for one in replay.figures(time)] for time in (0.45, 1, 2.05)]
    assert alive == [[True], [True, False], [False]]
    assert replay.subjects[0].shown[[119, 121]].tolist() == [True, False]
    wrist = at(shown.motions["Ann"], "right_wrist")[60]
    assert replay.figures(1)[1].joints[0, 0, :, 3] == pytest.approx(wrist, abs=0.03)


def test_a_bad_message_fails_alone_and_a_later_one_may_define_more(db):
    stage = Stage(script_of(db, "<wait seconds='1'/>"), record=True)
    stage.start("<look at='Bo'/>", name="early")
    failed = [one for one in stage.step(0.5) if one.kind == "failed"]
    assert [one.script for one in failed] == ["early"] and "early:1: " in failed[0].text
    stage.queue(f"<script><define>{BO}</define><say who='Bo'>Hello there</say></script>")
    events = stage.step(3)
    assert [(one.who, one.text) for one in events if one.kind == "word"] == [
        ("Bo", "Hello"),
        ("Bo", "there"),
    ]
    assert next(one.time for one in events if one.action == "say") == 1
    assert not stage.busy and len(stage.figures()) == 2
    assert stage.performance().shown["Bo"].tolist() == [False] * 30 + [True] * 180


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("<say>Hi</say>", "does not say which character"),
        ("<say who='An'>Hi</say>", "Did you mean 'Ann'"),
        ("<say who='Bo'>...</say>", "has no words"),
        ("<say who='Bo' sound='a.wav'/>", "both sound and timing"),
        ("<play who='Bo' gesture='wave'/>", "no gesture is defined"),
        ("<walk who='Bo' to='Bo'/>", "its own character"),
        ("<walk who='Bo' to='1 1' tags='flying'/>", "flying"),
        ("<shot kind='two-shot' subject='Bo' other='Bo'/>", "two characters"),
        ("<shot size='closup'/>", "close-up"),
    ],
)
def test_an_action_that_cannot_be_done_is_told_with_its_line(db, action, message):
    with pytest.raises(MotiondbError, match=f"script:2: .*{message}"):
        play(script_of(db, action, ANN + BO))


def test_playing_to_and_fro_covers_the_clip_and_never_jerks():
    own = to_and_fro(np.arange(0, 20, 0.001), 2.0)
    assert (own.min(), own.max()) == pytest.approx((0, 2), abs=1e-5)
    assert np.abs(np.diff(own, 2)).max() / 0.001**2 < 3.4


def test_on_real_capture_a_walk_ends_on_its_mark_and_then_stands_still(mocap, tmp_path):
    from motiondb_preprocessing import build

    files = [mocap / "locomotion" / f"16_{take}.bvh" for take in (15, 17, 19, 21, 33, 34)]
    real = motiondb.save_database(build(*files, mirror=True), tmp_path / "db.h5")
    motion = play(script_of(real, "<walk to='1 4'/><wait seconds='1'/>")).motions["Ann"]
    assert at(motion, "pelvis")[-60, ::2] == pytest.approx([1, 4], abs=0.03)
    assert np.ptp(at(motion, "left_toe")[-50:], axis=0).max() < 0.03


def test_what_is_no_name_is_refused(db, clips):
    for asked, message in (
        (lambda: play(None), "the script is None"),
        (lambda: motiondb.Actor(clips["walk"].motion, rig=5), "the rig is 5"),
        (lambda: Stage(script_of(db), appearance=False).character(1), "no character '1'"),
    ):
        with pytest.raises(MotiondbError, match=message):
            asked()
