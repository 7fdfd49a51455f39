package lab

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// StartAWS starts moto, a mock of AWS, and points the AWS provider and the S3
// backend of later commands at it. The mock holds one empty bucket, for a state.
// `scripts/install-tools aws` installs both the mock and the provider.
func (e *Env) StartAWS(bucket string) error {
	address, err := freeAddress()
	if err != nil {
		return err
	}

	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}

	dir, err := os.MkdirTemp(e.Root, "aws")
	if err != nil {
		return err
	}

	settings := []string{"MOTO_IAM_LOAD_MANAGED_POLICIES=true"}
	moto, err := startDaemonWithEnv(dir, settings, "moto_server", "-H", host, "-p", port)
	if err != nil {
		return err
	}

	e.cleanups = append(e.cleanups, func() error {
		moto.stop()
		return nil
	})

	endpoint := "http://" + address
	e.Setenv("AWS_ENDPOINT_URL", endpoint)
	e.Setenv("AWS_REGION", "us-east-1")
	e.Setenv("AWS_ACCESS_KEY_ID", "lab")
	e.Setenv("AWS_SECRET_ACCESS_KEY", "lab")
	e.Setenv("AWS_EC2_METADATA_DISABLED", "true")

	// The first request that succeeds also shows that the mock is up.
	deadline := time.Now().Add(2 * time.Minute)
	for createBucket(endpoint+"/"+bucket) != nil {
		if time.Now().After(deadline) {
			return moto.failure("did not create the bucket")
		}
		time.Sleep(200 * time.Millisecond)
	}

	return nil
}

func createBucket(url string) error {
	request, err := http.NewRequest(http.MethodPut, url, nil)
	if err != nil {
		return err
	}

	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("PUT %s: %s", url, response.Status)
	}

	return nil
}
