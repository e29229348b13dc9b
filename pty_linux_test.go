package main

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// openPseudoTerminal opens a new pseudo-terminal and returns its two ends. The program under
// test uses slave as its terminal. The test types keys and reads the output through master.
//
// This function replaces Open from github.com/creack/pty v1.1.24, which sometimes opens
// /dev/pts/0 instead of the new terminal. That may be another test's terminal, or your own
// window. Open asks the kernel to write the terminal's number into a local variable, but passes
// the variable's address as a uintptr. If Go moves the stack just then, the kernel writes to the
// old address, and the variable stays 0.
//
// Once a release of the library fixes this, newTTY can call pty.Open, and this file
// and pty_other_test.go can be deleted.
func openPseudoTerminal() (master, slave *os.File, err error) {
	master, err = os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	slave, err = openSlave(int(master.Fd()))
	if err != nil {
		master.Close()
		return nil, nil, err
	}
	return master, slave, nil
}

// openSlave unlocks and opens the other end of the pseudo-terminal whose master is masterFd.
func openSlave(masterFd int) (*os.File, error) {
	number, err := unix.IoctlGetUint32(masterFd, unix.TIOCGPTN)
	if err != nil {
		return nil, os.NewSyscallError("ioctl TIOCGPTN", err)
	}
	const unlocked = 0
	if err := unix.IoctlSetPointerInt(masterFd, unix.TIOCSPTLCK, unlocked); err != nil {
		return nil, os.NewSyscallError("ioctl TIOCSPTLCK", err)
	}
	return os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
}
