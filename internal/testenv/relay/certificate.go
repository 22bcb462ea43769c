package relay

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"

	"postlane/internal/testenv/expect"
)

// Identity is a self-signed certificate for localhost and 127.0.0.1. A program
// trusts it when SSL_CERT_FILE names a file that holds CertPEM.
type Identity struct {
	CertPEM, KeyPEM []byte
	pair            tls.Certificate
}

// Certificate returns the identity that every Server of this process presents.
var Certificate = sync.OnceValue(func() Identity {
	key := expect.OK(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(0, 1, 0),
	}
	der := expect.OK(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return Identity{
		CertPEM: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		KeyPEM:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: expect.OK(x509.MarshalPKCS8PrivateKey(key))}),
		pair:    tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key},
	}
})

// ServerConfig presents the certificate.
func (i Identity) ServerConfig() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{i.pair}, MinVersion: tls.VersionTLS12}
}

// Roots is a pool that trusts the certificate alone.
func (i Identity) Roots() *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(i.CertPEM)
	return roots
}
