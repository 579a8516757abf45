"""The real recorder on a scripted robot, with no simulator. It runs on CPython and on MicroPython alike."""

from lib.hunt.map_log import MapLog
from lib.log.mode_log import ModeLog
from lib.log.places import marker
from lib.position.odometry import Odometry
from lib.position.pose import Pose


class Things:
    def __init__(self, **things):
        for name, thing in things.items():
            setattr(self, name, thing)


def mapped_post(id, x_mm, y_mm, spread_mm):
    return Things(id=id, x_mm=x_mm, y_mm=y_mm, spread_mm=spread_mm, facing_deg=None, number=0, taken=False)


class Rig:
    def __init__(self, time_limit_s=300, now_ms=5000, kind=ModeLog):
        settings = Things(
            robot="spike", order=[1, 2, 3, 4], time_limit_s=time_limit_s, tread_mm=128.0, left_wheel_mm=88.0,
            right_wheel_mm=88.0, ticks_per_turn=360.0, width_mm=160, nose_mm=90, tail_mm=110,
            front_sonar_ahead_mm=40, left_sonar_left_mm=40, sonar_range_mm=2000, line_pct=45,
            arena_length_mm=4500, arena_width_mm=3600, start_inset_mm=450, line_width_mm=50,
            post_diameter_mm=150, beam_deg=35, start_right_mm=0, ir_facing_deg=0, ir_view_deg=20,
            nominal_mv=8000, dark_line=False, post_count=0,
            ports={"left_motor": "A", "right_motor": "B", "front_sonar": "C", "left_sonar": "D", "ir": "F"},
        )  # fmt: skip
        unlogged = ("ports", "dark_line")
        settings.logged = " ".join(sorted([name for name in settings.__dict__ if name not in unlogged]))
        self.battery_mv = 7900
        self.robot = Things(
            settings=settings,
            hub=Things(
                longest_log_s=300,
                has_files=False,
                battery_mv=lambda: self.battery_mv,
                log_requested=lambda: False,
                wait_tick=lambda: self.robot.now_ms + 4,
            ),
            now_ms=now_ms,
            late_frames=0,
            chores=[],
            gyro=None,
            gyro_fault=lambda: self.robot.gyro.fault if self.robot.gyro else "",
            devices={part: Things(wanted=True) for part in settings.ports},
            loose_cable="",
            pose=Pose(Odometry(88.0, 88.0, 128.0, 360.0)),
            drive=Things(left=Things(duty_pct=0), right=Things(duty_pct=0), contact_ms=0),
            front_sonar=Things(raw_mm=2000),
            left_sonar=Things(raw_mm=2000),
            floors=[Things(value=10)],
            touch=Things(on=False),
            ir=Things(eyes=[Things(sightings=[]), Things(sightings=[])]),
        )
        self.recorder = kind(self.robot)
        self.wheels = (0, 0)  # ticks a tick

    def start(self, mode="survey", program="planner"):
        self.field = Things(posts=[], taken=[])
        map_log = MapLog(self.field.posts, self.field)
        self.run = Things(
            program=Things(name=program),
            record=map_log.record,
            record_end=map_log.record_end,
            started_ms=self.robot.now_ms,
            fault="",
        )
        self.recorder.start(self.run)
        self.recorder.mode_changed(mode, "pressed")

    def tick(self):
        self.robot.now_ms += 4
        self.robot.pose.odometry.update(*self.wheels)
        self.robot.pose.refresh()

    def wait(self, duration_ms):
        for _ in range(duration_ms // 4):
            self.tick()
            while self.recorder.step():
                pass

    def change(self, mode, reason):
        self.tick()
        self.recorder.mode_changed(mode, reason)
        if self.recorder.recording:
            self.recorder.step()

    def finish(self, reason="all_taken", fault=""):
        """The log's file."""
        self.run.fault = fault
        self.change("finished", reason)
        self.wheels = (0, 0)
        for _ in range(200):
            self.tick()
            self.recorder.rest()
        return b"".join(self.recorder.log.pieces())


def little_of_everything(rig):
    """A run of 6 s with every kind of record that a hub writes in the ordinary way."""
    robot = rig.robot
    rig.start()
    rig.wheels = (2, 2)
    robot.drive.left.duty_pct, robot.drive.right.duty_pct = 60, 55
    robot.front_sonar.raw_mm = 870
    rig.field.posts += [mapped_post(1, 1500.0, -300.0, 80.0), mapped_post(2, 2500.0, 900.0, 200.0)]
    rig.wait(2000)

    rig.change("capture", "due_known")
    rig.wheels = (1, -1)
    robot.drive.right.duty_pct = -30
    robot.ir.eyes[0].sightings, robot.ir.eyes[1].sightings = [(1, -20, 0)], [(0, 90, 0)]
    post = rig.field.posts[0]
    post.number, post.facing_deg = 1, -170.0
    rig.field.posts.pop()
    rig.wait(2000)

    post.taken = True
    rig.field.taken.append(1)
    rig.change("recover", "caught")
    rig.wheels = (0, 0)
    robot.drive.contact_ms = 100
    robot.late_frames = 7
    robot.loose_cable = "left sonar on D"
    robot.gyro = Things(fault="gyro frozen", heading=None)
    rig.battery_mv = 7400
    rig.wait(2000)
    return rig.finish("fault", "no front sonar on C")


def a_mission(rig):
    """A program that declares its start, drives, turns until it is touched, and opens no sensor."""
    log = rig.recorder
    for part, device in rig.robot.devices.items():
        device.wanted = part.endswith("motor")
    log.start("mission")
    marker("", 0)(6)
    log.begin("reset", (200, 300, 0))
    rig.robot.pose.reset(200, 300, 0)
    log.declared()
    for file_name, line, name, amount, goal, wheels, outcome in (
        ("", 7, "straight", 500, (700, 300, 0), (2, 2), "done"),
        ("arm.py", 3, "turn", 90, (None, None, 90), (1, -1), "contact"),
    ):
        marker(file_name, 0)(line)
        log.begin(name, (amount,), goal)
        rig.wheels = wheels
        rig.wait(1300 if name == "straight" else 300)
        log.end(outcome)
    log.finish(None)
    return b"".join(log.log.pieces())
