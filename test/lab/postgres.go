package lab

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"tfsplit/internal/shell"
)

// The server listens only on a socket in its own directory. PostgreSQL does not
// run as root, so root runs it as nobody.
const postgresScript = `#!/bin/sh
set -eu
dir=%s bin=%s
if [ "$(id -u)" = 0 ]; then
	chown 65534:65534 "$dir"
	exec setpriv --reuid 65534 --regid 65534 --clear-groups "$0" "$@"
fi
cd "$dir"
if [ -f data/postmaster.pid ]; then "$bin/pg_ctl" stop --pgdata data --mode immediate; fi
rm -rf data
[ "$1" = start ] || exit 0
printf '%%s\n' "$POSTGRES_PASSWORD" >password
"$bin/initdb" --pgdata data --username admin --pwfile password --auth scram-sha-256 --no-sync --no-locale
rm password
"$bin/pg_ctl" start --pgdata data --log log --options "-c listen_addresses= -c fsync=off -p 5432 -k $dir"
`

// OfferPostgres lets a configuration start a PostgreSQL server, and sets two variables.
//
// postgres is a command. With the argument start it makes a server whose user
// admin has the password in POSTGRES_PASSWORD, and with stop it removes it.
//
// postgres_port is that server's port on 127.0.0.1. The lab holds the port from
// now on, so a provider that dials too early can reach nothing else.
func (e *Env) OfferPostgres() error {
	initdb, err := Tool("initdb")
	if err != nil {
		return err
	}

	// Not in Root, which may be closed to the user nobody, and whose path may be too long for a socket.
	dir, err := os.MkdirTemp("", "tfsplit-postgres")
	if err != nil {
		return err
	}

	e.cleanups = append(e.cleanups, func() error { return os.RemoveAll(dir) })

	bin := filepath.Dir(initdb)
	if os.Geteuid() == 0 && !openToAll(bin) {
		if bin, err = installPostgres(dir); err != nil {
			return err
		}
	}

	script := filepath.Join(dir, "postgres")
	if err := writeProgram(script, fmt.Sprintf(postgresScript, shell.Quote(dir), shell.Quote(bin))); err != nil {
		return err
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}

	go forward(listener, filepath.Join(dir, ".s.PGSQL.5432"))
	e.cleanups = append(e.cleanups, func() error {
		return errors.Join(listener.Close(), e.Run(script, "stop").Err())
	})
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	e.Setenv("TF_VAR_postgres", script)
	e.Setenv("TF_VAR_postgres_port", port)

	// A provider takes these in place of an unknown host or port.
	e.Setenv("PGHOST", "127.0.0.1")
	e.Setenv("PGPORT", port)

	return nil
}

// openToAll reports whether any user can enter a directory.
func openToAll(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
	}

	return true
}

// installPostgres installs PostgreSQL once more, into dir, for a checkout that
// only root can enter. A copy would not do: the programs hold their own prefix.
func installPostgres(dir string) (bin string, err error) {
	install := exec.Command(Path("scripts", "install-tools"), "postgres")
	install.Env = append(os.Environ(), "INSTALL_TOOLS_INTO="+dir)
	return filepath.Join(dir, "env", "bin"), Capture(install).Err()
}

// forward joins each connection to a socket, or closes it while nothing listens there.
func forward(listener net.Listener, socket string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()

			server, err := net.Dial("unix", socket)
			if err != nil {
				return
			}

			go func() {
				defer server.Close()
				_, _ = io.Copy(server, client) // Either end may hang up.
			}()
			_, _ = io.Copy(client, server)
		}()
	}
}
