"""LEGO's `hub` and `machine`, on real MicroPython."""

from bench import Finger, Things, Timer, Wheel, note, utime


class Motor(Wheel):
    def mode(self, mode):
        pass

    def get(self):
        return [self.duty, self.degrees(), 0, self.duty]

    def pwm(self, duty):
        self.drive(duty)

    def brake(self):
        self.drive(0)


def socket(kind=None, motor=None, reading=None):
    dark = Things(direction=lambda direction: 0, value=lambda: 1)
    device = Things(mode=lambda mode: None, get=lambda: [reading])
    return Things(
        info=lambda: {"type": kind}, mode=lambda mode: None, motor=motor, device=device, p5=dark, p6=dark
    )


untouched = Things(is_pressed=lambda: False)
MODULES = {
    "utime": utime,
    "machine": Things(Timer=Timer),
    "hub": Things(
        Image=str,
        battery=Things(voltage=lambda: 8000),
        button=Things(center=Things(is_pressed=Finger().is_down), left=untouched, right=untouched),
        display=Things(show=lambda image, **options: note("display", image)),
        led=None,
        motion=Things(),
        sound=None,
        power_off=lambda timeout: None,
        port=Things(
            MODE_GPIO=3,
            A=socket(75, Motor("A")),
            B=socket(75, Motor("B")),
            C=socket(62),
            D=socket(62),
            E=socket(61, reading=10),
            F=socket(),
        ),
    ),
    "hub_runtime": Things(start=lambda: note("display", "LEGO's menu")),
}
