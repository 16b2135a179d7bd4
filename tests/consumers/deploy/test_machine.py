"""Users, access control lists, capabilities and disks. Most of these need root, as a real deploy does."""

from __future__ import unicode_literals

import os
import pwd
import struct
import unittest

from harness import Case, compare, disk, lines, shelf

NOBODY = pwd.getpwnam("nobody").pw_uid
# As the kernel stores `user::rwx, user:33:r--, group::r-x, mask::r-x, other::---`, and `cap_net_bind_service=ep`.
ENTRIES = [(1, 7, 0xFFFFFFFF), (2, 4, 33), (4, 5, 0xFFFFFFFF), (16, 5, 0xFFFFFFFF), (32, 0, 0xFFFFFFFF)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in ENTRIES)
CAPABILITY = struct.pack("<5I", 0x02000001, 1 << 10, 0, 0, 0)


@unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")
class Users(Case):
    def setUp(self):
        Case.setUp(self)
        os.chmod(self.top, 0o755)
        os.makedirs(self.path("live/home"))
        os.chown(self.path("live/home"), NOBODY, -1)
        self.live = dict(root="", record=self.path("record/deploys.json"), became=True, login="nobody")
        self.addCleanup(os.environ.update, dict(os.environ))
        os.environ.pop("SUDO_USER", None)

    def test_a_task_without_become_is_the_login_users(self):
        tasks = [
            "file: {path: %s, state: directory, mode: '0700'}" % self.path("live/home/.ssh"),
            "{copy: {dest: %s, content: x, validate: 'test -O %%s'}, become: false}" % self.path("live/home/own"),
            "{copy: {dest: %s, content: x}, become: true}" % self.path("live/motd"),
        ]
        self.deploy(tasks, **self.live)
        owners = [os.stat(self.path("live/" + it)).st_uid for it in ("home/.ssh", "home/own", "motd")]
        self.assertEqual(owners, [NOBODY, NOBODY, 0])

    def test_what_its_user_may_not_do_fails(self):
        self.write("live/sudoers", "own\n")
        self.write("live/data/table", "rows")
        for task in ["lineinfile: {path: %s/sudoers, line: x}", "file: {path: %s/data, state: absent}"]:
            self.render([task % self.path("live")])
            self.assertIn("has no `become`", self.attempt(**self.live)["msg"])
        self.assertEqual((self.read("live/sudoers"), self.read("live/data/table"), os.geteuid()), ("own\n", "rows", 0))


class ExtendedAttributes(Case):
    def set(self, path, name, value):
        place = self.path("root/etc/" + path).encode("utf-8")
        self.assertEqual(disk.call_libc("setxattr", place, name.encode("ascii"), value, len(value), 0), 0)

    def has(self, path, name):
        return (
            disk.call_libc("getxattr", self.path("root/etc/" + path).encode("utf-8"), name.encode("ascii"), None, 0) > 0
        )

    def test_a_default_acl_reaches_only_what_ansible_makes_in_the_directory(self):
        self.host_has({"d/old": "x"})
        self.set("d", "system.posix_acl_default", ACL)
        tasks = ["copy: {dest: /etc/d/%s, content: new, mode: '0640'}" % it for it in ("old", "new")]
        self.deploy(tasks + ["file: {path: /etc/d/%s, state: %s}" % (it, it) for it in ("touch", "directory")])
        found = [self.has("d/" + it, disk.ACL) for it in ("old", "new", "touch", "directory")]
        self.assertEqual((found, self.mode("d/directory")), ([False, False, True, True], 0o750))

    @unittest.skipUnless(os.geteuid() == 0, "only root can set capabilities")
    def test_a_replaced_file_keeps_its_acl_and_its_capabilities_where_ansible_can(self):
        self.host_has({"program": "old"})
        self.set("program", disk.ACL, ACL)
        self.set("program", disk.CAPABILITIES, CAPABILITY)
        self.deploy(["copy: {dest: /etc/program, content: new}"])
        self.assertEqual(
            [self.has("program", it) for it in (disk.ACL, disk.CAPABILITIES)], [hasattr(os, "setxattr")] * 2
        )


class Room(Case):
    def test_what_would_crowd_the_disk_is_removed_without_a_copy(self):
        self.addCleanup(setattr, shelf, "MOST_BYTES", shelf.MOST_BYTES)
        shelf.MOST_BYTES = 100000
        self.host_has({"cache/large": "x" * 200000, "large": "x" * 200000, "small": "x"})
        tasks = ["file: {path: /etc/%s, state: absent}" % it for it in ("cache", "small")]
        self.assert_notes(self.deploy(tasks + ["copy: {dest: /etc/large, content: y}"]), "/etc/cache, /etc/large")
        self.assertEqual((self.etc(), self.kept()), ({"large": "y"}, [("small", "x")]))
        self.assertLess(shelf.size_of(self.path("root/var").encode("utf-8"), 10**9), 100000)

    def test_a_replace_of_many_repeated_lines_is_compared_in_small_parts_and_taken_back(self):
        sizes, real = [], compare.difflib.SequenceMatcher
        self.addCleanup(setattr, compare.difflib, "SequenceMatcher", real)
        compare.difflib.SequenceMatcher = lambda *it: sizes.append(len(it[1]) * len(it[2])) or real(*it)
        zones = "".join('zone "z%d" {\n  type slave;\n  masters { 1; };\n};\n' % number for number in range(600))
        self.host_has({"zones": zones, "same": "a\n1;\n" * 600})
        self.deploy(["replace: {path: /etc/%s, regexp: '1;', replace: '2;'}" % it for it in ("zones", "same")])
        self.deploy([])
        self.assertEqual(self.etc(), {"zones": zones, "same": "a\n1;\n" * 600})
        self.assertLessEqual(max(sizes), compare.MOST_PAIRS)

    def test_lines_deleted_from_a_long_file_are_not_remembered(self):
        edit = {"module": "lineinfile", "state": "absent", "line": "revoked"}
        self.assertIsNone(lines.Lines.recall(None, b"key\nrevoked\n" * 600).edited("edit", edit).memory())
