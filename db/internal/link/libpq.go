package link

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/lib/pq"
)

// Environment gives the variables with which PostgreSQL's own programs connect as the link does. A URL would not do:
// they refuse some that Go's drivers take, and anyone on the machine can read a command line.
// It may write a file in dir.
func (l *Link) Environment(ctx context.Context, dir string) ([]string, error) {
	config := l.config
	var hosts, addresses, ports []string
	for _, host := range hostsOf(config) {
		hosts = append(hosts, host.Host)
		ports = append(ports, strconv.Itoa(int(host.Port)))
		if host.Hostaddr.IsValid() {
			addresses = append(addresses, host.Hostaddr.String())
		}
	}
	root, err := l.rootCertificate(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("find the authority of the database's certificate: %w", err)
	}
	variables := map[string]string{
		"PGHOST":               strings.Join(hosts, ","),
		"PGHOSTADDR":           strings.Join(addresses, ","),
		"PGPORT":               strings.Join(ports, ","),
		"PGDATABASE":           config.Database,
		"PGUSER":               config.User,
		"PGPASSWORD":           config.Password,
		"PGPASSFILE":           config.Passfile,
		"PGOPTIONS":            optionsOf(config),
		"PGTARGETSESSIONATTRS": string(config.TargetSessionAttrs),
		"PGSSLMODE":            string(config.SSLMode),
		"PGSSLCERT":            config.SSLCert,
		"PGSSLKEY":             config.SSLKey,
		"PGSSLROOTCERT":        root,
	}
	var environment []string
	for name, value := range variables {
		if value != "" {
			environment = append(environment, name+"="+value)
		}
	}
	return environment, nil
}

var optionEscapes = strings.NewReplacer(`\`, `\\`, " ", `\ `)

// optionsOf adds the server's settings, such as search_path, which only Go's drivers take in a URL.
func optionsOf(config pq.Config) string {
	options := config.Options
	for name, value := range config.Runtime {
		options += " -c " + optionEscapes.Replace(name+"="+value)
	}
	return strings.TrimSpace(options)
}

// rootCertificate gives the file to check the server against.
// Go trusts the system's authorities, and libpq only a file.
func (l *Link) rootCertificate(ctx context.Context, dir string) (path string, err error) {
	verifies := l.config.SSLMode == pq.SSLModeVerifyFull || l.config.SSLMode == pq.SSLModeVerifyCA
	if !verifies || l.config.SSLRootCert != "" && l.config.SSLRootCert != "system" {
		return l.config.SSLRootCert, nil
	}
	conn, err := pgconn.Connect(ctx, l.URL)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, conn.Close(ctx)) }()
	secured, isTLS := conn.Conn().(*tls.Conn)
	if !isTLS { // a Unix socket
		return "", nil
	}
	presented := secured.ConnectionState().PeerCertificates
	intermediates := x509.NewCertPool()
	for _, certificate := range presented[1:] {
		intermediates.AddCert(certificate)
	}
	chains, _ := presented[0].Verify(x509.VerifyOptions{Intermediates: intermediates})
	if len(chains) == 0 { // then it was checked against ~/.postgresql/root.crt, which libpq reads too
		return "", nil
	}
	root := chains[0][len(chains[0])-1]
	path = filepath.Join(dir, "root.crt")
	return path, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Raw}), 0o600)
}
