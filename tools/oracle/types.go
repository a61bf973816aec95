package main

import (
	consul "github.com/hashicorp/consul/api"
	nomad "github.com/hashicorp/nomad/api"
)

// The objects that the providers read or write, beside config entries.
var types = map[string]any{
	"consul.ACLAuthMethod":            &consul.ACLAuthMethod{},
	"consul.ACLBindingRule":           &consul.ACLBindingRule{},
	"consul.ACLPolicy":                &consul.ACLPolicy{},
	"consul.ACLRole":                  &consul.ACLRole{},
	"consul.ACLToken":                 &consul.ACLToken{},
	"consul.AgentService":             &consul.AgentService{},
	"consul.AgentServiceRegistration": &consul.AgentServiceRegistration{},
	"consul.Area":                     &consul.Area{},
	"consul.AutopilotConfiguration":   &consul.AutopilotConfiguration{},
	"consul.CAConfig":                 &consul.CAConfig{},
	"consul.CatalogRegistration":      &consul.CatalogRegistration{},
	"consul.CatalogService":           &consul.CatalogService{},
	"consul.HealthCheck":              &consul.HealthCheck{},
	"consul.Intention":                &consul.Intention{},
	"consul.KVPair":                   &consul.KVPair{},
	"consul.LicenseReply":             &consul.LicenseReply{},
	"consul.Namespace":                &consul.Namespace{},
	"consul.Node":                     &consul.Node{},
	"consul.OperatorHealthReply":      &consul.OperatorHealthReply{},
	"consul.Partition":                &consul.Partition{},
	"consul.Peering":                  &consul.Peering{},
	"consul.PreparedQueryDefinition":  &consul.PreparedQueryDefinition{},
	"consul.SerfMember":               &consul.SerfMember{},

	"nomad.ACLAuthMethod":          &nomad.ACLAuthMethod{},
	"nomad.ACLBindingRule":         &nomad.ACLBindingRule{},
	"nomad.ACLPolicy":              &nomad.ACLPolicy{},
	"nomad.ACLRole":                &nomad.ACLRole{},
	"nomad.ACLToken":               &nomad.ACLToken{},
	"nomad.AllocationListStub":     &nomad.AllocationListStub{},
	"nomad.CSIPlugin":              &nomad.CSIPlugin{},
	"nomad.CSIVolume":              &nomad.CSIVolume{},
	"nomad.Deployment":             &nomad.Deployment{},
	"nomad.HostVolume":             &nomad.HostVolume{},
	"nomad.Job":                    &nomad.Job{},
	"nomad.Namespace":              &nomad.Namespace{},
	"nomad.Node":                   &nomad.Node{},
	"nomad.NodeListStub":           &nomad.NodeListStub{},
	"nomad.NodePool":               &nomad.NodePool{},
	"nomad.QuotaSpec":              &nomad.QuotaSpec{},
	"nomad.ScalingPolicy":          &nomad.ScalingPolicy{},
	"nomad.SchedulerConfiguration": &nomad.SchedulerConfiguration{},
	"nomad.SentinelPolicy":         &nomad.SentinelPolicy{},
	"nomad.ServiceRegistration":    &nomad.ServiceRegistration{},
	"nomad.Variable":               &nomad.Variable{},
}
