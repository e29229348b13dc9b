module go2048

go 1.22.0

require (
	github.com/creack/pty v1.1.24
	golang.org/x/sys v0.30.0
	golang.org/x/term v0.29.0
)
