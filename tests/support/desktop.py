"""An X server with no screen, and `springtide view` on it, driven by real input events."""

import json
import os
import subprocess
import time

import numpy as np
from Xlib import X, Xatom, display
from Xlib.protocol import event

PATIENCE = float(os.environ.get("SPRINGTIDE_TEST_PATIENCE", 120))  # s; OpenCL may have to compile


class Desktop:
    def __init__(self):
        reading, writing = os.pipe()
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1600x1100x24", "-noreset"],
            pass_fds=[writing],
            stderr=subprocess.DEVNULL,
        )
        os.close(writing)
        with os.fdopen(reading) as pipe:
            name = f":{int(pipe.readline())}"
        self.environment = {**os.environ, "DISPLAY": name}
        self.x = display.Display(name)
        self.root = self.x.screen().root

    def close(self):
        self.x.close()
        self.server.terminate()
        self.server.wait()

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self.environment, text=True, timeout=PATIENCE)

    def set_dots_per_inch(self, dots):
        setting = f"Xft.dpi: {dots}\n".encode()
        self.root.change_property(Xatom.RESOURCE_MANAGER, Xatom.STRING, 8, setting)
        self.x.sync()

    def send(self, window, kind, *numbers):
        data = (32, [*numbers, 0, 0, 0, 0][:5])
        atom = self.x.get_atom(kind)
        window.send_event(event.ClientMessage(window=window, client_type=atom, data=data))
        self.x.sync()

    def drop(self, window, path):
        """As a file manager would, by the XDND protocol."""
        atom = self.x.get_atom
        source = self.root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        self.send(window, "XdndEnter", source.id, 5 << 24, atom("text/uri-list"))
        self.send(window, "XdndDrop", source.id)
        deadline = time.monotonic() + PATIENCE
        while (
            not self.x.pending_events() or (ask := self.x.next_event()).type != X.SelectionRequest
        ):
            assert time.monotonic() < deadline, "the window did not take the file"
            time.sleep(0.01)
        ask.requestor.change_property(ask.property, ask.target, 8, f"{path.as_uri()}\r\n".encode())
        fields = ("time", "requestor", "selection", "target", "property")
        ask.requestor.send_event(event.SelectionNotify(**{f: getattr(ask, f) for f in fields}))
        self.x.sync()


class Viewer:
    """It reads the window's state from the file of --status, and its pixels from the X server."""

    def __init__(self, desktop, program, *words):
        self.desktop = desktop
        self.status = program.folder / "status.json"
        self.log = program.folder / "view.log"
        self.status.unlink(missing_ok=True)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [program.path, "view", *map(str, words), "--status", self.status],
                cwd=program.folder,
                env=desktop.environment,
                stderr=log,
            )

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE
        facts = None
        while time.monotonic() < deadline:
            assert self.process.poll() is None, self.log.read_text()
            try:
                facts = json.loads(self.status.read_text())
                if holds(facts):
                    return facts
            except (FileNotFoundError, KeyError):
                pass
            time.sleep(0.01)
        raise AssertionError(f"gave up on {facts}\n{self.log.read_text()}")

    def shows(self, **wanted):
        return self.until(lambda now: all(now[key] == value for key, value in wanted.items()))

    @property
    def window(self):
        number = self.desktop.xdotool("search", "--name", "Springtide").split()[-1]
        return self.desktop.x.create_resource_object("window", int(number))

    def place(self, control, across=0.5, down=0.5):
        name = f"control {control}"
        left, top, right, bottom = self.until(lambda now: now[name])[name]
        return round(left + across * (right - left)), round(top + down * (bottom - top))

    def move(self, place, *then):
        self.desktop.xdotool("mousemove", "--window", self.window.id, *place, *then)

    def click(self, control, across=0.5, down=0.5, button=1):
        self.move(self.place(control, across, down), "click", button)

    def drag(self, start, end, button=1):
        self.move(start, "mousedown", button)
        self.move(end, "mouseup", button)

    def choose(self, menu, entry):
        self.click(menu, 0.2)
        self.click(entry)

    def press(self, *keys):
        self.desktop.xdotool("key", *keys)

    def type_in(self, control, text):
        """With Ctrl held, a click selects the text of a box, and turns a slider into one."""
        self.move(self.place(control, 0.2), "keydown", "ctrl", "click", 1, "keyup", "ctrl")
        self.press("ctrl+a")
        self.desktop.xdotool("type", "--delay", 1, "--", text)
        self.press("Return")

    def pixels(self, control=None):
        window = self.window
        size = window.get_geometry()
        data = window.get_image(0, 0, size.width, size.height, X.ZPixmap, 0xFFFFFFFF).data
        image = np.frombuffer(data, np.uint8).reshape(size.height, size.width, 4)[..., 2::-1]
        if control is None:
            return image
        (left, top), (right, bottom) = self.place(control, 0, 0), self.place(control, 1, 1)
        return image[top:bottom, left:right].astype(int)

    def picture_after(self, action):
        """The picture that is on the screen once it has come to rest."""
        before = self.shows(still=True)["pictures"]
        action()
        self.until(lambda now: now["still"] and now["pictures"] > before)
        return self.pixels("picture")

    def close(self):
        """As a window manager's button would."""
        atom = self.desktop.x.get_atom("WM_DELETE_WINDOW")
        self.desktop.send(self.window, "WM_PROTOCOLS", atom)
        return self.process.wait(PATIENCE)
