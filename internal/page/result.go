package page

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

// A form's answer is a redirect to its result, so that Back and a reload show
// that again and send nothing. What the result says travels in its address,
// since a page in another site's frame gets no cookie. It is encrypted, because
// proxies log addresses and it may name a reader.

type result[T any] struct {
	Language locale.Lang `json:"l"`
	BrandID  int64       `json:"b"`
	View     T           `json:"v"`
}

// RedirectToResult sends the browser to a page that calls ReadResult.
func RedirectToResult[T any](r *Request, path string, view T) error {
	sealer, err := r.sealer()
	if err != nil {
		return err
	}
	brand := r.Brand() // It comes first, since it may bring the language.
	plain, err := json.Marshal(result[T]{r.Lang, brand.ID, view})
	if err != nil {
		return fmt.Errorf("encode a result: %w", err)
	}
	return r.Redirect(path + "?r=" + base64.RawURLEncoding.EncodeToString(sealer.Seal(nil, nil, plain, []byte(path))))
}

// ReadResult returns the view, and gives the page the form's language and brand.
func ReadResult[T any](r *Request) (view T, err error) {
	sealed, err := base64.RawURLEncoding.DecodeString(r.Field("r"))
	if err != nil || len(sealed) == 0 {
		return view, problem.NotFound("page.not_found")
	}
	sealer, err := r.sealer()
	if err != nil {
		return view, err
	}
	var read result[T]
	if plain, err := sealer.Open(nil, nil, sealed, []byte(r.URL.Path)); err != nil || json.Unmarshal(plain, &read) != nil {
		return view, problem.NotFound("page.not_found")
	}
	r.Speak(read.Language)
	return read.View, r.ShowAs(read.BrandID)
}

func (r *Request) sealer() (cipher.AEAD, error) {
	key := r.site.resultKey.Load()
	if key == nil {
		secret, err := db.Secret(r.Context(), r.site.db, "results")
		if err != nil {
			return nil, err
		}
		key = &secret
		r.site.resultKey.Store(key)
	}
	block, err := aes.NewCipher(*key)
	if err != nil {
		return nil, fmt.Errorf("use the key of results: %w", err)
	}
	return cipher.NewGCMWithRandomNonce(block)
}
